- hosts: all
  gather_facts: false
  tasks:
  - announce:
    register: r
  - debug: {msg: "{{ r.by | default('nobody') }}"}
