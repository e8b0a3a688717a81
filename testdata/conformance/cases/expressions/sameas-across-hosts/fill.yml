- hosts: all
  gather_facts: false
  tasks:
    - set_fact: {disk: {parts: [1, 2]}, cacheable: true}
