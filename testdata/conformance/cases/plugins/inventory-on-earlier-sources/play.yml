- hosts: all
  gather_facts: false
  tasks:
  - debug: {msg: "{{ group_names | join(',') }} {{ rack | default('-') }} {{ note | default('-') }}"}
