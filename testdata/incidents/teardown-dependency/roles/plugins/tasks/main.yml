---
- name: Unpack the plugins
  ansible.builtin.unarchive:
    src: /tmp/releases/plugins.tgz
    dest: /opt/plugins
    remote_src: true
