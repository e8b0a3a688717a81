---
- name: Ask for the latest release
  ansible.builtin.uri:
    url: https://example.org/releases/latest
  register: latest
  until: latest.json.published
  retries: 3
  delay: 60

- name: Download the release
  ansible.builtin.get_url:
    url: https://example.org/releases/{{ latest.json.version }}.tgz
    dest: /tmp/release.tgz
    checksum: sha256:0123abcd
  register: fetched
  until: "'OK' in fetched.msg or 'file already exists' in fetched.msg or fetched.status_code == 304"
  retries: 3
  delay: 60
