# A role that is both listed and imported has its handlers twice: the import's come last, and win with its condition.
- hosts: all
  gather_facts: false
  roles: [first, tool]
  tasks:
    - group_by: {key: outer}
    - {debug: {}, changed_when: true, notify: own}
  handlers:
    - {name: own, debug: {msg: own}}
