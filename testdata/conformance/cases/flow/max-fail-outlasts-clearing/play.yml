- hosts: all
  gather_facts: false
  max_fail_percentage: 34
  any_errors_fatal: true
  tasks:
    - block:
        - {name: break, fail: , when: inventory_hostname == 'h1'}
      rescue:
        - {name: forgive, meta: clear_host_errors}
    - {name: go on, debug: }
- hosts: all
  gather_facts: false
  tasks:
    - {name: next, debug: }
