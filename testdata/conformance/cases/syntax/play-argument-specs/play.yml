- name: web
  hosts: all
  gather_facts: false
  validate_argspec: true
  vars: {workers: 2}
  pre_tasks: [debug: ]
- hosts: all
  gather_facts: false
  validate_argspec: web
  vars: {workers: many}
