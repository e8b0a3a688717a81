# A plugin in enable_plugins takes a source that does not name it, and sees the extra vars.
- hosts: all
  gather_facts: false
  tasks:
    - debug: {var: site}
