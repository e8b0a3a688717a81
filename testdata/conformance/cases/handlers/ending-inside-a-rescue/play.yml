- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {name: change, debug: , changed_when: true, notify: leave}
        - {name: break, fail: , when: inventory_hostname == 'h1'}
      rescue:
        - {name: flush, meta: flush_handlers}
  handlers:
    - {name: leave, meta: end_host}
- hosts: all
  gather_facts: false
  tasks:
    - {name: next, debug: }
