# An include's label is hidden by any text in no_log that is not evaluated in time.
- hosts: localhost
  gather_facts: false
  tasks:
    - {debug: {msg: a}, no_log: true, failed_when: true, loop: [1], ignore_errors: true}
    - {include_tasks: one.yml, no_log: "{{ false }}"}
    - {include_tasks: one.yml, no_log: "{{ false }}", loop: [1]}
    - {include_tasks: one.yml, no_log: "no"}
    - {include_role: {name: r}, no_log: "{{ false }}"}
    - {include_role: {name: r}, no_log: "{{ false }}", loop: [1]}
