---
- name: Create the download's folder
  ansible.builtin.file:
    path: "{{ download_dest | dirname }}"
    state: directory
    mode: "0755"

- name: Download and verify the file
  ansible.builtin.get_url:
    url: "{{ download_url }}"
    dest: "{{ download_dest }}"
    checksum: "{{ download_checksum }}"
    mode: "{{ download_mode }}"
  register: download_result
  until: download_result is succeeded
  retries: "{{ download_retries }}"
  delay: "{{ download_delay }}"
