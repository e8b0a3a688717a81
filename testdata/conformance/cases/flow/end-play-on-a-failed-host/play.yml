# After end_play the next play starts, even if every host of this one has failed.
- hosts: a
  gather_facts: false
  tasks:
    - block: [fail: {}]
      always: [meta: end_play]
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: next play}
