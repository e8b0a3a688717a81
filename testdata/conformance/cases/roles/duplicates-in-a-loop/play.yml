# A role that allows no duplicates still runs once for each different item.
- hosts: all
  gather_facts: false
  tasks:
    - {include_role: {name: r, allow_duplicates: false}, loop: [p, q, p]}
