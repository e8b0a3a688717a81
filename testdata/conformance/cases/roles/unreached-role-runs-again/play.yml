# A role whose tasks never reached a host has not run there.
- hosts: all
  gather_facts: false
  roles: [app, probe]
