- hosts: a
  gather_facts: false
  tasks:
    - {debug: , delegate_to: "{{ item or omit }}", loop: [b, '']}
    - delegate_to: localhost
      when: ansible_version.minor >= 19  # before which Ansible crashes
      block:
        - {debug: , delegate_to: "{{ item or omit }}", loop: [b, '']}
