- hosts: all
  roles: [acme.greeter]
