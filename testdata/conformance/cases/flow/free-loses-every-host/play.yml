- hosts: all
  gather_facts: false
  strategy: free
  tasks:
    - raw: "true"
      vars: {ansible_connection: ssh, ansible_ssh_args: -o ProxyCommand=false}
