# From 2.19 Ansible returns the password for wrap_object, so this is recorded from 2.17 alone.
- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ 'x' | vault('pw', salt=7, wrap_object=true) | type_debug }}"}
    - debug: {msg: "{{ 'x' | vault('pw', salt=7) | type_debug }}"}
    - debug: {msg: "{{ 'x' | vault('pw', salt=7, wrap_object=true) }}"}
    - debug: {msg: "{{ 'x' | vault('pw', salt=7, wrap_object=true) | unvault('pw') }}"}
