# Only the first host changes anything, and neither action notifies without changed_when.
- hosts: all
  gather_facts: false
  tasks:
    - {group_by: {key: inner}, notify: one}
    - {add_host: {name: c}, notify: one}
    - {add_host: {name: d}, notify: two, changed_when: true}
  handlers:
    - {name: one, debug: {msg: one}}
    - {name: two, debug: {msg: two}}
