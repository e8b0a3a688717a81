- hosts: all
  gather_facts: false
  max_fail_percentage: 0
  any_errors_fatal: true
  tasks:
    - {name: change, debug: , changed_when: true, notify: restart}
    - block:
        - {name: break, fail: , when: inventory_hostname == 'h1'}
      rescue:
        - {name: the one more task, meta: flush_handlers}
        - {name: mend, debug: }
  handlers:
    - {name: restart, debug: }
