- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ [word is defined, word is vault_encrypted, nested.key | unvault('open sesame')] }}"}
    - debug: {msg: "{{ nested | to_yaml | regex_findall('!vault') | length }}"}
    - {debug: {msg: "{{ word }}"}, ignore_errors: true}
    - {debug: {msg: "{{ word | default('x') }}"}, ignore_errors: true}
    - {debug: {msg: "{{ hostvars.localhost.word }}"}, ignore_errors: true}
