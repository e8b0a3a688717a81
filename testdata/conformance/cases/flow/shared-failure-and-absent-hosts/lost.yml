# It does not end the run if one of the play's hosts was lost before.
- hosts: all
  gather_facts: false
  tasks: [{fail: {}, when: inventory_hostname == "h1"}]
- hosts: h1:h2:h3
  gather_facts: false
  tasks: [{fail: {}, run_once: true}]
- name: Next
  hosts: all
  gather_facts: false
  tasks: [debug: {msg: next}]
