---
# Stands in for a release server, so that the sample needs no network.

- name: Create the release's folder
  ansible.builtin.file:
    path: "{{ mirror_dir }}/{{ cluster_version }}"
    state: directory
    mode: "0755"

- name: Publish nodectl
  ansible.builtin.copy:
    src: nodectl
    dest: "{{ mirror_dir }}/{{ cluster_version }}/nodectl"
    mode: "0644"
