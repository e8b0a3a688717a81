# run_once is decided host by host, meta heeds only when, and a template in ignore_errors lifts any_errors_fatal.
- hosts: all
  gather_facts: false
  tasks:
    - {debug: {msg: up to b}, run_once: "{{ inventory_hostname == 'b' }}"}
    - {meta: noop, when: false, run_once: true}
    - {meta: flush_handlers, delegate_to: "{{ nowhere }}"}
    - {fail: {}, when: "inventory_hostname == 'a'", any_errors_fatal: true, ignore_errors: "{{ false }}"}
    - debug: {msg: the others go on}
    - {meta: end_host, run_once: true}
    - debug: {msg: not reached}
