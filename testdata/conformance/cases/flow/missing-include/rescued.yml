- hosts: all
  gather_facts: false
  tasks:
    - block:
        - {name: bring, include_tasks: missing.yml, when: inventory_hostname == 'h1'}
      rescue:
        - name: mend
          debug: {msg: "{{ ansible_play_hosts }} {{ ansible_failed_task is defined }}"}
- hosts: all
  gather_facts: false
  tasks:
    - {name: next, debug: }
