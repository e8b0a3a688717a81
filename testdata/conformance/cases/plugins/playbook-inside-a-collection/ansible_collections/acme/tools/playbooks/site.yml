# Run by its path, it still finds its collection's roles and modules by their short names.
- hosts: all
  gather_facts: false
  roles: [greet, beside]
