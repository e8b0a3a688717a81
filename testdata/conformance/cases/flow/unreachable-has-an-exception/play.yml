- hosts: all
  gather_facts: false
  vars: {ansible_ssh_args: -o ProxyCommand=false}
  tasks:
    - {raw: "true", register: one, ignore_unreachable: true}
    - {ping: {}, register: module, ignore_unreachable: true}
    - {ping: {}, register: looped, ignore_unreachable: true, loop: [1]}
    - debug: {msg: "{{ [one, module] | map('sort') }}"}
    - debug: {msg: "{{ [one, module, looped, looped.results[0]] | map(attribute='exception', default='-') }}"}
