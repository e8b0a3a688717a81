- name: Reach only h1
  raw: "true"
  ignore_unreachable: true
  vars:
    ansible_connection: "{{ 'local' if inventory_hostname == 'h1' else 'ssh' }}"
    ansible_ssh_args: -o ProxyCommand=false
