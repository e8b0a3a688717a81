- merge: {sources: ["{{ role_path }}/templates/a.j2"], dest: "{{ playbook_dir }}/merged", mode: "0640"}
  loop: [1, 2]
  register: r
- debug: {msg: "{{ [r.results[0].said, r.results[1].mode, lookup('file', 'merged'), 'a' | b64encode, 'a' | ansible.builtin.b64encode] }}"}
