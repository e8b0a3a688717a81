- hosts: all
  gather_facts: false
  tasks:
  - script: report.sh
    vars: {ansible_shell_executable: "{{ playbook_dir }}/marking.sh"}
    register: r
  - debug: {var: r.stdout_lines}
  - raw: pwd
    register: r
  - debug: {msg: "{{ r.stdout | trim | basename }}"}
