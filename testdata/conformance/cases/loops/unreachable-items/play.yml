- hosts: all
  gather_facts: false
  vars:
    ansible_connection: "{{ 'ssh' if item | default('') == 'lost' else 'local' }}"
    ansible_ssh_args: -o ProxyCommand=false
    flags: [changed, failed, unreachable]
    shown: "{% for each in [r] + r.results %}{{ flags | select('in', each) | list }}{% endfor %}"
  tasks:
    - {name: unreachable alone, raw: "true", loop: [lost, near], register: r, ignore_unreachable: true}
    - debug: {var: shown}
    - {name: a failure outranks it, raw: "false", loop: [lost, near], register: r, ignore_errors: true}
    - debug: {var: shown}
    - block:
        - {name: and is rescued, raw: "false", loop: [near, lost], register: r}
      rescue:
        - debug: {var: shown}
