- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - copy: {src: /dev/null, dest: copied, remote_src: true}
    - shell: {cmd: "true", expand_argument_vars: false}
    - file: {src: absent, dest: link, state: hard}
      register: linked
    - file: {path: play.yml, owner: "54321"}
      check_mode: true
      register: owned
    - debug: {msg: "{{ [linked.src, linked.dest | basename, 'with uid' in owned.warnings[0]] }}"}
