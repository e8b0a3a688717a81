# What a host said stays data when apply is evaluated early.
- hosts: localhost
  gather_facts: false
  vars: {word: w}
  tasks:
    - {command: echo word, register: said}
    - include_tasks: {file: tasks.yml, apply: {vars: {seen: "{{ said.stdout }}"}, ignore_errors: true}}
    - include_tasks: {file: tasks.yml, apply: {vars: {seen: word}, when: "{{ said.rc == 1 }}", tags: "{{ word }}", become_user: "{{ omit }}"}}
