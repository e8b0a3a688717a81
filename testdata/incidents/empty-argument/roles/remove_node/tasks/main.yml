---
- name: Find the node's name
  ansible.builtin.shell: kubectl get nodes -o wide | grep ' {{ address }} ' | awk '{print $1}'
  register: node_name

- name: Drain the node
  ansible.builtin.shell: kubectl drain {{ node_name.stdout }} --force {{ extra_flags }}
