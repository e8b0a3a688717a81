# A host starts before the result of the one just before it has been stored.
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ hostvars.h1.shown is defined }}"}
      register: shown
      throttle: 1
    - debug: {msg: "{{ hostvars.h2.shown.msg }}"}
