- name: A difference
  copy: {content: "new\n", dest: "{{ playbook_dir }}/absent.txt"}
  check_mode: true
  diff: true
- name: A difference for each item
  copy: {content: "{{ item }}\n", dest: "{{ playbook_dir }}/absent.txt"}
  loop: [a]
  check_mode: true
  diff: true
- include_role: {name: greeter, tasks_from: short}
