- hosts: localhost
  gather_facts: false
  ignore_errors: true
  vars: {word: w}
  tasks:
    - {ping: {}, failed_when: true, register: judged}
    - {set_fact: {a: 1}, until: false, retries: 1, delay: 0, register: spent}
    - {debug: {var: word}, failed_when: false, until: false, retries: 1, delay: 0}
    - debug: {msg: "{{ judged.msg | default('-') }}; {{ spent.msg | default('-') }}"}
