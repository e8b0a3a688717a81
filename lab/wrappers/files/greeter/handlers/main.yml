- name: Note the change
  ansible.builtin.command: touch /etc/greeted
