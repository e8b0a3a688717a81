# A rescue saves only the host that failed itself, under run_once and under any_errors_fatal.
- hosts: a,b
  gather_facts: false
  tasks:
    - block: [{fail: {}, run_once: true}]
      rescue: &rescue [{debug: {msg: "{{ ansible_play_hosts }} {{ ansible_failed_task is defined }}"}}]
      always: [{debug: {msg: always}}]
    - debug: {msg: after}
- hosts: c,d
  gather_facts: false
  tasks:
    - block: [{fail: {}, any_errors_fatal: true, when: "inventory_hostname == 'c'"}]
      rescue: *rescue
    - debug: {msg: after}
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: next play}
