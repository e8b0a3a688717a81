- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ texts }} {{ bytes }} {{ mixed }} {{ swapped }}"}
