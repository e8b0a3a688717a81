- hosts: all
  gather_facts: false
  tasks:
    - add_host: {name: spare, groups: reserve}
    - group_by: {key: sorted}
    - meta: refresh_inventory
    - debug: {msg: "{{ [groups.reserve, groups.sorted] }}"}
- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ ansible_python_interpreter is defined }}"}
