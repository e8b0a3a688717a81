---
- name: Remove the node's files
  ansible.builtin.file:
    path: "{{ node_home }}/{{ item }}"
    state: absent
  loop: [state, etc, bin]
