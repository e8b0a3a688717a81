# Quotes make a boolean false and a number invalid. An inventory's literals are Python's.
- hosts: a,localhost
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ lookup('config', 'DEFAULT_FORCE_HANDLERS') }} {{ lookup('config', 'DEFAULT_TIMEOUT') }} {{ ansible_host }}"
    - {debug: {msg: "{{ [v, w, x] }}"}, when: v is defined}
