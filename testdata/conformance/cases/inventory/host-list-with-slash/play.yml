# A source with a comma that is no file is a list of hosts, even if it starts with a slash.
- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ inventory_hostname }} {{ inventory_dir }}"}
