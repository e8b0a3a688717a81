- hosts: all
  gather_facts: false
  tasks:
    - {fail: {}, when: "inventory_hostname == 'a'"}
    - meta: clear_host_errors
    - debug: {msg: "{{ ansible_play_hosts }} {{ ansible_play_batch }}"}
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ ansible_play_hosts }} {{ ansible_play_batch }}"}
