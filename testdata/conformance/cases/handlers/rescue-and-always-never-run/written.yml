- hosts: all
  gather_facts: false
  tasks:
    - {name: change, debug: , changed_when: true, notify: restart}
  handlers:
    - block:
        - {name: restart, fail: , when: inventory_hostname == 'h1'}
      rescue:
        - {name: in the rescue, debug: , listen: restart}
      always:
        - {name: in the always, debug: , listen: restart}
