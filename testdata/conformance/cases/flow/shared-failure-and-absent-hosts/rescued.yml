# A host that was written off and has been rescued goes on after clear_host_errors.
- hosts: h1:h2
  gather_facts: false
  tasks:
    - block:
        - block: [{fail: {}, run_once: true}]
          rescue: [debug: {msg: inner}]
      rescue: [debug: {msg: outer}]
    - meta: clear_host_errors
    - debug: {msg: after}
