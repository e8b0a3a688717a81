- hosts: all
  gather_facts: false
  tasks:
    - {name: change, debug: , changed_when: true, notify: in the block}
  handlers:
    - import_tasks: block.yml
