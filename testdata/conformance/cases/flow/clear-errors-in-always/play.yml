- hosts: all
  gather_facts: false
  tasks:
    - block:
        - fail: {msg: broken}
      always:
        - meta: clear_host_errors
    - debug: {msg: goes on}
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: next play}
