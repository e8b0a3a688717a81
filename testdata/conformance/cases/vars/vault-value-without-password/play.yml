- hosts: localhost
  gather_facts: false
  vars_files: [secrets.yml]
  tasks:
    - {include_vars: {file: secrets.yml, name: included}}
    - {debug: {msg: "{{ word is defined }}"}, ignore_errors: true}
    - debug: {msg: "{{ [word is vault_encrypted, nested.key | unvault('open sesame')] }}"}
    - debug: {msg: "{{ nested | to_yaml | regex_findall('!vault') | length }}"}
    - {debug: {msg: "{{ word }}"}, ignore_errors: true}
    - {debug: {msg: "{{ word | default('x') }}"}, ignore_errors: true}
    - {debug: {msg: "{{ hostvars.localhost.included.word }}"}, ignore_errors: true}
    - {include_vars: secrets.yml}
    - {debug: {msg: "{{ hostvars.localhost.word }}"}, ignore_errors: true}
