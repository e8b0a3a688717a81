- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {name: bring, include_tasks: missing.yml, run_once: true}
      always:
        - {name: tidy, debug: }
