- hosts: all
  gather_facts: false
  tasks: [{fail: {}, when: inventory_hostname == "h1"}]
- hosts: all
  gather_facts: false
  serial: 3
  any_errors_fatal: true
  tasks: [{fail: {}, when: inventory_hostname == "h2"}]
- name: Next
  hosts: all
  gather_facts: false
  tasks: [debug: {msg: next}]
