- hosts: one
  gather_facts: false
  tasks:
  - debug:
      msg:
      - "{{ ansible_delegated_vars | list }}"
      - "{{ ansible_delegated_vars[item].inventory_hostname }}"
      - "{{ ansible_delegated_vars[item].ansible_host }} {{ ansible_delegated_vars[item].own | default(0) }}"
    delegate_to: "{{ item }}"
    loop: [two, localhost, unlisted]
  - debug: {msg: "{{ ansible_delegated_vars is defined }}"}
