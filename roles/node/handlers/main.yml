---
- name: Reload the node
  ansible.builtin.command:
    argv: ["{{ nodectl }}", reload]
  changed_when: true
