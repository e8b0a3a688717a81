- hosts: all
  gather_facts: false
  tasks:
    - include_role: {name: palette}
    - debug: {msg: "{{ shade | default('hidden') }}"}
