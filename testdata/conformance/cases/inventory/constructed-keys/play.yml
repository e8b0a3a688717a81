- hosts: all
  gather_facts: false
  tasks:
    - debug: {var: group_names}
