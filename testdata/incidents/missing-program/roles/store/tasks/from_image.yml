---
- name: Copy the binary out of the image
  ansible.builtin.shell: docker cp store:/usr/bin/store /usr/local/bin/store
  register: copied
  until: copied.rc == 0
  retries: 4
  delay: 30
