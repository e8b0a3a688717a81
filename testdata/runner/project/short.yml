- hosts: one
  gather_facts: false
  tasks:
    - ping:
    - fail:
      ignore_errors: true
    - command: "true"
      notify: no such handler
