# The variables of the role that was used last win, though it was used before.
- hosts: all
  gather_facts: false
  roles: [a, b, a]
  tasks:
    - &show {debug: {msg: "{{ v }} {{ d }}"}}
    - include_role: {name: c, public: true}
    - *show
    - include_role: {name: b, public: true}
    - *show
    - {include_role: {name: c, public: true}, when: "inventory_hostname == 'h1'"}
    - *show
# Among dependencies that holds only for defaults.
- hosts: h1
  gather_facts: false
  roles: [top]
  tasks: [*show]
