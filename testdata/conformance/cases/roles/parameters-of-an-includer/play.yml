# A role's parameters win over the vars of its includes and imports of roles, and over a dependency's parameters.
- hosts: localhost
  gather_facts: false
  roles: [{role: outer, who: parameter}]
