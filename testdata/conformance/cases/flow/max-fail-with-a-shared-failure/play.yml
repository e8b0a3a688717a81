# The host that failed itself is not counted yet, and gets one task of its always section.
- hosts: all
  gather_facts: false
  max_fail_percentage: 0
  tasks:
    - block: [{fail: {}, run_once: true}]
      always: [{debug: {msg: one}}, {debug: {msg: two}}]
