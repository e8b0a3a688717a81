- hosts: h1,h2
  gather_facts: false
  any_errors_fatal: true
  max_fail_percentage: 34
  tasks:
    - block:
        - {name: break, fail: , when: inventory_hostname == 'h1'}
      rescue:
        - {name: mend, debug: }
      always:
        - {name: tidy, debug: }
