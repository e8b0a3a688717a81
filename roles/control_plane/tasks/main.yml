---
- name: Look for a running control plane
  ansible.builtin.stat:
    path: "{{ control_registry }}/token"
    get_checksum: false
  register: control_plane_token

- name: Initialise the control plane
  ansible.builtin.command:
    argv: ["{{ nodectl }}", init]
  when: not control_plane_token.stat.exists
  changed_when: true
