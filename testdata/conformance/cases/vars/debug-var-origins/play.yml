- hosts: localhost
  gather_facts: false
  vars: {marked: !unsafe target, target: {k: 5}, own: target, pre_a: 7, sum: !unsafe 1 + 1}
  tasks:
    - {command: echo target, register: r}
    - {set_fact: {copied: "{{ sum }}"}}
    - ignore_errors: true
      block:
        - debug: {var: "{{ marked }}"}
        - debug: {var: !unsafe target}
        - debug: {var: "{{ copied }}"}
        - debug: {var: "{{ r.stdout }}"}
        - debug: {var: "{{ r.stdout }}.k"}
        - debug: {var: "{{ own }}"}
        - debug: {var: "{{ own if r.rc == 0 else 'x' }}"}
        - debug: {var: marked}
        - {debug: {var: "{{ item }}"}, loop: "{{ q('varnames', '^pre_') }}"}
        - {debug: {msg: ran}, when: "{{ sum }} == 2"}
