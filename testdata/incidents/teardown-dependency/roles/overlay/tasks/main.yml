---
- name: Create the network device
  ansible.builtin.command: ip link add {{ overlay_device }} type bridge
