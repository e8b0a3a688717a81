---
- name: Require a known version
  ansible.builtin.assert:
    that: cluster_version in cluster_checksums
    fail_msg: Add the checksum of {{ cluster_version }} to cluster_checksums.
    quiet: true

- name: Create the node's folders
  ansible.builtin.file:
    path: "{{ node_home }}/{{ item }}"
    state: directory
    mode: "0755"
  loop: [etc, state]

- name: Install nodectl
  ansible.builtin.import_role:
    name: download
  vars:
    download_url: "{{ mirror_url }}/{{ cluster_version }}/nodectl"
    download_dest: "{{ nodectl }}"
    download_checksum: "{{ cluster_checksums[cluster_version] }}"
    download_mode: "0755"

- name: Configure the node
  ansible.builtin.template:
    src: node.conf.j2
    dest: "{{ node_home }}/etc/node.conf"
    mode: "0644"
  notify: Reload the node
