---
- name: Remove the network device
  ansible.builtin.command: ip link del {{ overlay_device }}
