# A failure under run_once also writes off a host that has left the play.
- hosts: h1:h2:h3
  gather_facts: false
  tasks:
    - {meta: end_host, when: inventory_hostname == 'h1'}
    - block: [{fail: {}, run_once: true}]
      rescue: [debug: {msg: rescued}]
- name: Next
  hosts: all
  gather_facts: false
  tasks: [debug: {msg: next}]
