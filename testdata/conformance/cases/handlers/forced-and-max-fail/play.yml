# A host that fails in a forced handler counts at once, though it has more handlers waiting.
- hosts: all
  gather_facts: false
  force_handlers: true
  max_fail_percentage: 50
  tasks: [{debug: {}, changed_when: true, notify: [first, second]}]
  handlers:
    - {name: first, fail: {}, when: "inventory_hostname != 'a'"}
    - {name: second, debug: {}}
