# Up to 2.18, what a host returns is of the unsafe class, and what set_fact returns is not.
- hosts: all
  gather_facts: false
  tasks:
  - set_fact: {colour: red}
    register: stored
  - command: echo red
    register: returned
  - debug: {msg: "{{ ['Unsafe' in stored.ansible_facts.colour | type_debug, 'Unsafe' in returned.stdout | type_debug] }}"}
