# A role's variables win over those of a role that it imports, and an include lasts for its batch.
- hosts: a
  gather_facts: false
  tasks:
    - import_role: {name: outer}
    - debug: {msg: "{{ who }} {{ ansible_play_role_names }}"}
- hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - debug: {msg: "{{ who | default('unset') }} {{ ansible_play_role_names }}"}
    - include_role: {name: outer, public: true}
    - debug: {msg: "{{ who }}"}
