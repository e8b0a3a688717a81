- hosts: all
  gather_facts: false
  tasks:
    - meta: noop
    - meta: end_host
      when: false
    - meta: end_play
      when: false
    - meta: clear_facts
    - meta: end_host
