- hosts: all
  gather_facts: false
  tasks:
    - {name: change, debug: , changed_when: true, notify: restart}
  handlers:
    - {name: restart, include_tasks: block.yml}
