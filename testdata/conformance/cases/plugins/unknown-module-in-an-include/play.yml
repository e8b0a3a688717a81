# It ends the run, and no rescue takes over.
- hosts: all
  gather_facts: false
  tasks:
  - block:
    - include_tasks: tasks.yml
    rescue:
    - debug: {msg: rescued}
