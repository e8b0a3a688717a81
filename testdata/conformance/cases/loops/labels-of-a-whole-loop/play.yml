# What is shown of a delegate, of no_log, and beside debug's var.
- hosts: a
  gather_facts: false
  vars: {other: b}
  tasks:
    - {debug: {msg: x}, loop: [1], delegate_to: "{{ other }}", no_log: true}
    - {debug: {msg: x}, loop: "{{ other }}", delegate_to: "{{ other }}", ignore_errors: true}
    - {debug: {msg: "{{ nowhere }}"}, loop: [1], delegate_to: b, ignore_errors: true}
    - {include_tasks: inc.yml, no_log: true}
    - {debug: {var: other}, failed_when: false, loop: [1], loop_control: {index_var: i, extended: true}}
