# From 2.19, a bytes literal is text at any depth.
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "is {{ alone }} {{ listed }}"}
