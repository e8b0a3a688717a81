# Up to 2.18, an item that its action fails or skips outright has no "changed".
- hosts: localhost
  gather_facts: false
  ignore_errors: true
  tasks:
    - {debug: {var: a, msg: b}, loop: [1], register: refused}
    - {uri: {url: none}, check_mode: true, loop: [1], register: dry}
    - {fetch: {src: none, dest: none}, check_mode: true, loop: [1], register: fetched}
    - {script: {cmd: none, creates: /}, loop: [1], register: made}
    - {template: {src: none, dest: none}, loop: [1], register: missing}
    - debug: {msg: "{{ [refused, dry, fetched, made, missing] | map(attribute='results.0.changed', default='-') | list }}"}
