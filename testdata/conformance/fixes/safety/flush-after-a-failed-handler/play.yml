# Ansible's second flush would run nothing, and the handler would wait for the end of the tasks.
- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {name: deploy, set_fact: {release: new}, changed_when: true, notify: restart}
        - {name: first flush, meta: flush_handlers}
      rescue:
        - {name: roll back, set_fact: {release: old}, changed_when: true, notify: restart}
        - {name: second flush, meta: flush_handlers}
    - {name: use it, debug: {var: release}}
  handlers:
    - {name: restart, fail: , when: release == 'new'}
