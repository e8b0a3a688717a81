- hosts: all
  gather_facts: false
  tasks:
    - {name: bring, include_tasks: "{{ item }}.yml", loop: [present, missing]}
