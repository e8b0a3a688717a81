# A host that is ended in a block within its rescue has not been rescued.
- hosts: all
  gather_facts: false
  tasks:
    - block: [fail: {}]
      rescue: [block: [meta: end_host]]
