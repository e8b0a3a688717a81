# What add_host is given from a secret, or under no_log, is not shown in any encoding.
- hosts: all
  gather_facts: false
  tasks:
    - add_host: {name: h1, encoded: "{{ db_password | b64encode }}"}
    - {add_host: {name: h1, quiet: sesame}, no_log: true}
    - {name: show, debug: }
