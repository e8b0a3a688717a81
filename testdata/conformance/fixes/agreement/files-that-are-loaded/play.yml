- hosts: all
  gather_facts: false
  tasks:
    - include_vars: {dir: conf, files_matching: ^a}
    - {name: show, debug: {var: u}}
