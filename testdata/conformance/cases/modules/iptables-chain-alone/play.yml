# With no rule, a chain that is not as asked is a change, but only chain_management acts on it. iptables is a stub.
- hosts: all
  gather_facts: false
  tasks:
    - iptables: {chain: "{{ item.0 }}", state: "{{ item.1 }}", chain_management: "{{ item.2 }}"}
      loop: "{{ ['THERE', 'MISSING'] | product(['present', 'absent'], [false, true]) | map('list') | list }}"
