- hosts: all
  gather_facts: false
  tasks:
    - ansible.builtin.command: grep -x "hello instance" /etc/greeting /etc/greeted
