# From 2.19, apply is evaluated with the include's other arguments.
- hosts: all
  gather_facts: false
  vars: {word: before}
  tasks:
    - include_tasks: {file: tasks.yml, apply: {vars: {seen: "{{ word }}"}}}
    - include_role: {name: r, apply: {vars: {seen: "{{ word }}"}}}
    - include_tasks: {file: one.yml, apply: {vars: {seen: "{{ inventory_hostname }}"}}}
    - include_role: {name: r, tasks_from: one, apply: {vars: {seen: "{{ inventory_hostname }}"}}}
    - {include_tasks: {file: one.yml, apply: {vars: {seen: "{{ item }}"}}}, loop: [1]}
    - {include_tasks: {file: one.yml, apply: {vars: {seen: 1, unused: "{{ nowhere }}"}}}, ignore_errors: true}
    - {include_role: {name: r, tasks_from: one, apply: {vars: {seen: 1}, environment: {A: "{{ nowhere }}"}}}, ignore_errors: true}
    - debug: {msg: end}
