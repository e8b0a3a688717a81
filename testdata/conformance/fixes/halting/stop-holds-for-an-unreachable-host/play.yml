# Ansible counts h1 twice, takes the batch not to be lost, and goes on to change h2.
- hosts: all
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  tasks:
    - raw: "true"
      vars: {ansible_connection: ssh, ansible_ssh_args: -o ProxyCommand=false}
