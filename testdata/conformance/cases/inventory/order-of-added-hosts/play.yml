# add_host puts a new host directly in all, ahead of those in its groups.
- hosts: a
  gather_facts: false
  tasks:
    - add_host: {name: c, groups: g}
    - add_host: {name: d}
    - debug: {msg: "{{ groups }}"}
