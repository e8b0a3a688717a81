# A plugin in inventory_plugins/ with composed variables, keyed groups and a vaulted option, and one of Ansible's.
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ [m | default(0) | int, token | default(0), group_names, inventory_file | basename, groups.all] }}"}
