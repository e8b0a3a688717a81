# Each batch selects the play's hosts again: one that no longer matches runs nothing, and a new one is only listed.
- hosts: all:!done
  gather_facts: false
  serial: 1
  tasks:
    - debug: {msg: "{{ ansible_play_hosts_all | sort }} {{ ansible_play_hosts | sort }} {{ ansible_play_batch }}"}
    - {add_host: {name: "{{ item.0 }}", groups: "{{ item.1 }}"}, loop: [[b, done], [new, other]], when: "inventory_hostname == 'a'"}
