# The process that a module gets. The underscore in its file's name is not part of its own.
- hosts: all
  gather_facts: false
  tasks:
  - process:
    vars: {ansible_python_module_rlimit_nofile: 99, ansible_shell_executable: /bin/bash}
    register: r
  - debug: {msg: "{{ r.shell }} {{ r.open_files }}"}
  - process: {respawn: true}
    register: r
  - debug: {msg: "{{ r.python | basename }} {{ r.open_files != 99 }}"}
  - noisy:
    async: 60
    poll: 1
    vars: {ansible_async_dir: "{{ playbook_dir }}/jobs"}
    register: r
  - debug: {var: r.stderr_lines}
