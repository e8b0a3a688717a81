- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {name: break, fail: , when: inventory_hostname != 'h2'}
      rescue:
        - {name: break again, fail: , run_once: true}
      always:
        - {name: tidy, debug: }
