- hosts: h1,h2
  gather_facts: false
  tasks:
    - block:
        - any_errors_fatal: true
          block:
            - {name: break, fail: , when: inventory_hostname == 'h2'}
          always:
            - {name: break the other, fail: , when: inventory_hostname == 'h1'}
      rescue:
        - {name: mend, debug: }
