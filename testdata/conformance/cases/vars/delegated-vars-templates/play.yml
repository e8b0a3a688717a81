# A template that is read through ansible_delegated_vars sees the variables of the task's own host.
- hosts: a
  gather_facts: false
  vars: {both: "{{ who }}-{{ inventory_hostname }}"}
  tasks:
    - delegate_to: b
      block:
        - debug: {msg: "{{ ansible_delegated_vars.b.who }} {{ ansible_delegated_vars.b.both }} {{ ansible_delegated_vars.b.greeting }}"}
        - debug: {msg: "{{ ansible_delegated_vars.b.ansible_user }} {{ ansible_delegated_vars.b.nest }}"}
        - debug: {msg: "{{ ansible_host }} {{ ansible_user }} {{ ansible_delegated_vars.b.inventory_hostname }}"}
