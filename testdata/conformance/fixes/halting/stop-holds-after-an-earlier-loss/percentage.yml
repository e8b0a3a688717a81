# The first batch has a host that was lost before. Ansible then miscounts, and goes on to the second.
- hosts: all
  gather_facts: false
  tasks: [{fail: {}, when: inventory_hostname == "h1"}]
- hosts: all
  gather_facts: false
  serial: 3
  max_fail_percentage: 10
  tasks:
    - {fail: {}, when: inventory_hostname == "h2"}
