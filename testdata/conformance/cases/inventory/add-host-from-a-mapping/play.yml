- hosts: all
  gather_facts: false
  vars:
    spare: {name: spare, rack: 7}
  tasks:
    - add_host: "{{ spare }}"
    - debug: {var: hostvars.spare.rack}
    - add_host: {name: "{{ item }}"}
      loop: [east, west, east]
    - add_host: name=north stray
      ignore_errors: true
