# Only the last two end a run.
- hosts: all
  gather_facts: false
  tasks:
    - {file: {path: x, state: gone}, ignore_errors: true}
    - {file: {path: x, state: gone}, failed_when: false}
    - {include_role: {name: absent}, when: false}
    - {block: [debug: {message: x}], rescue: [debug: ]}
    - {add_host: {groups: x}}
    - {wait_for_connection: {timeout: soon, delay: "{{ 1 }}"}}
