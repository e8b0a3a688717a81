- hosts: all
  gather_facts: false
  max_fail_percentage: "{{ percent | default(100) }}"
  tasks:
    - raw: "true"
      vars: &way {ansible_connection: "{{ 'ssh' if inventory_hostname == 'h1' else 'local' }}", ansible_ssh_args: -o ProxyCommand=false}
      ignore_unreachable: true
      any_errors_fatal: true
      tags: ignored
    - {raw: "true", vars: *way, ignore_unreachable: true, run_once: true, tags: once}
    - {raw: "true", vars: *way, any_errors_fatal: true, tags: fatal}
    - {raw: "true", vars: *way, tags: plain, loop: [a], delegate_to: h3}
    - {fail: , when: inventory_hostname == 'h2', tags: plain}
    - {debug: {msg: after}, tags: always}
