- name: Greet
  set_fact: {greeted: true}
  changed_when: true
  notify: Wave
- name: In the background
  command: "true"
  async: 30
  poll: 1
