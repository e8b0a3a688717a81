# Lines for other hosts are written with the named one's, and a hashed line keeps its comment.
- hosts: all
  gather_facts: false
  vars:
    key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
  tasks:
    - known_hosts: {path: "{{ playbook_dir }}/known", name: one, key: "one {{ key }}\n{{ item }} {{ key }}\n"}
      loop: [two, two, three]
    - known_hosts: {path: "{{ playbook_dir }}/hashed", name: one, key: "one {{ key }} a comment", hash_host: true}
