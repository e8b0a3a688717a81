# So it does a host that clear_host_errors had brought back for the next play.
- hosts: h1:h2:h3
  gather_facts: false
  tasks:
    - {fail: {}, when: inventory_hostname == 'h1'}
    - meta: clear_host_errors
    - block: [{fail: {}, run_once: true}]
      rescue: [debug: {msg: rescued}]
- name: Next
  hosts: all
  gather_facts: false
  tasks: [debug: {msg: next}]
