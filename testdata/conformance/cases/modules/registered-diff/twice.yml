- {file: {path: "{{ top }}", state: directory}, loop: [1, 2], register: folder}
- file: {path: "{{ top }}/t", state: touch, modification_time: preserve, access_time: preserve}
  loop: [1, 2]
  register: touched
- {copy: {content: "a\n", dest: "{{ top }}/c", mode: "0644"}, loop: [1, 2], register: content}
- {copy: {content: "a\n", dest: "{{ top }}/c", mode: "0600"}, loop: [1, 2], register: mode}
- {template: {src: t.j2, dest: "{{ top }}/m"}, loop: [1, 2], register: rendered}
- {file: {path: "{{ top }}/t", state: absent}, loop: [1, 2], register: removed}
- debug:
    msg: "{{ lookup('vars', item).results | map(attribute='diff', default='none') | to_json(sort_keys=true) | regex_replace(paths, '') }}."
  vars: {paths: '"(path|\w+_header)": "[^"]*"'}
  loop: [folder, touched, content, mode, rendered, removed]
