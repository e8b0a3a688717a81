# Neither a host that failed in an earlier play counts, nor one that still has an always section to run.
- hosts: all
  gather_facts: false
  tasks:
    - {fail: {}, when: "inventory_hostname == 'a'"}
- hosts: all
  gather_facts: false
  max_fail_percentage: 30
  tasks:
    - {fail: {}, when: "inventory_hostname == 'b'"}
    - block: [{fail: {}, when: "inventory_hostname == 'c'"}]
      always: [{debug: {msg: always}}]
    - debug: {msg: reached}
