- hosts: all
  gather_facts: false
  tasks:
    - {import_tasks: twice.yml, vars: {top: plain}}
    - {import_tasks: twice.yml, vars: {top: shown}, diff: true}
