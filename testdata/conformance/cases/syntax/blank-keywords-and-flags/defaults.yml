- hosts: a
  gather_facts: false
  tasks:
    - debug: {msg: never}
    - {debug: , module_defaults: "{{ {'debug': {'msg': 1} } }}"}
