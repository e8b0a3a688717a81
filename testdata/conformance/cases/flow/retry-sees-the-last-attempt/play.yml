- hosts: localhost
  gather_facts: false
  tasks:
    - {assert: {that: "(r.attempts | default(0)) == 2"}, register: r, until: r is success, retries: 3, delay: 0}
    - {debug: {var: r.changed}, changed_when: true, register: r, until: r.attempts > 1, retries: 1, delay: 0}
