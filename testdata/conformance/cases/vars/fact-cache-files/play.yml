- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ ansible_facts.kept | default('nothing') }}"}
    - set_fact: {cacheable: true, kept: {list: [1, é, 2.5, null]}}
