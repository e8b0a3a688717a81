- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {var: ansible_host}
    - {debug: {var: ansible_host}, delegate_to: localhost}
    - local_action: debug var=ansible_host
    - {debug: {var: ansible_host}, delegate_to: a}
