# A host that was written off for another's failure and came through the rescue is failed only if a batch follows.
- hosts: all
  gather_facts: false
  tasks:
    - block: [{fail: {}, any_errors_fatal: true, when: "inventory_hostname == 'a'"}]
      rescue: [{debug: {msg: rescue}}]
    - debug: {msg: after}
- hosts: "{{ next }}"
  gather_facts: false
  tasks: [{debug: {msg: next}}]
