- hosts: localhost
  gather_facts: false
  tasks:
    - ansible.builtin.command: podman rm --force --ignore --time 0 {{ item.name }}
      loop: "{{ molecule_yml.platforms }}"
