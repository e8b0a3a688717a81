- hosts: all
  gather_facts: false
  max_fail_percentage: 0
  any_errors_fatal: true
  force_handlers: true
  tasks:
    - {name: change, debug: , changed_when: true, notify: restart}
    - {name: break, fail: , when: inventory_hostname == 'h1'}
  handlers:
    - {name: restart, debug: }
