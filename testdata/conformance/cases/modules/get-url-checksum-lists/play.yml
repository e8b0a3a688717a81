# Dots and slashes before a name in a list of checksums do not count, but a folder does.
- hosts: all
  gather_facts: false
  tasks:
    - get_url: {url: "file://{{ playbook_dir }}/f", dest: "{{ playbook_dir }}/{{ item }}", checksum: "sha256:file://{{ playbook_dir }}/{{ item }}.sums"}
      loop: [parent, root, folder]
      ignore_errors: true
