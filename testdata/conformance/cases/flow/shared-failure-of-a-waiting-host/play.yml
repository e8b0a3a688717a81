# Each failure that is shared with a host takes it past one more section of the block in which it waits.
- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {fail: {}, when: "inventory_hostname == 'a' and how != 'include'"}
        - {fail: {}, when: "inventory_hostname == 'b' and how == 'fatal'", any_errors_fatal: true}
        - {fail: {}, when: "how == 'once'", run_once: true}
        - {include_tasks: once.yml, when: "inventory_hostname == 'b'"}
      rescue: [{debug: {msg: rescue}}]
      always: [{debug: {msg: always}}]
    - debug: {msg: after}
