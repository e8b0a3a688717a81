- name: Write the greeting
  ansible.builtin.copy:
    content: "hello {{ ansible_facts.hostname }}\n"
    dest: /etc/greeting
    mode: "0644"
  notify: Note the change
