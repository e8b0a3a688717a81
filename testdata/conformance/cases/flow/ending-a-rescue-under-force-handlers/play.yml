# Under force_handlers every block is nested, so a host that is ended in its rescue has not failed.
- hosts: all
  gather_facts: false
  force_handlers: true
  tasks:
    - block: [fail: {}]
      rescue: [meta: end_host]
