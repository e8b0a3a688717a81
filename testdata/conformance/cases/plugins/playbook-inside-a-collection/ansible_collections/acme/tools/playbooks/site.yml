# Run by its path, it still finds its collection's roles by their short names.
- hosts: all
  gather_facts: false
  roles: [greet]
