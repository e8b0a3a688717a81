---
- name: Install from an image
  ansible.builtin.include_tasks: from_image.yml
  when: store_deployment == 'docker'
