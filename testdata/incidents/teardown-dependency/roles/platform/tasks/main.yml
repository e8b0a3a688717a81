---
- name: Name the network device
  ansible.builtin.set_fact:
    overlay_device: overlay0
