# Ansible's own modules and their action plugins in place of gplay's. Only Ansible's copy is given _original_basename.
- hosts: all
  vars: {d: "{{ playbook_dir }}/out", v: 3}
  tasks:
  - debug: {var: ansible_facts.system}
  - file: {path: "{{ d }}", state: directory}
  - template: {src: t.j2, dest: "{{ d }}/t"}
    loop: [1, 2]
    diff: true
  - copy: {src: tree, dest: "{{ d }}"}
  - copy: {content: hi, dest: "{{ d }}/c"}
    loop: [1]
    register: r
  - debug: {msg: "{{ '_original_basename' in r.results[0].invocation.module_args }}"}
  - unarchive: {src: t.tar, dest: "{{ d }}"}
  - fetch: {src: "{{ d }}/t", dest: "{{ d }}/f", flat: true}
  - shell: cat {{ d }}/f | tr a-z A-Z
    register: r
  - debug: {var: r.stdout_lines}
  - script: s.sh one
    register: r
  - debug: {var: r.stdout_lines}
  - lineinfile: {path: "{{ d }}/c", line: b}
    loop: [1]
    register: r
  - debug: {var: 'r.results[0].invocation.module_args.line'}
  - ini_file: {path: "{{ d }}/i", section: a, option: b, value: c}
  - stat: {path: /, colour: red}
    ignore_errors: true
