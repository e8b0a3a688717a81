- hosts: all
  gather_facts: false
  tasks:
  - file: {path: "{{ playbook_dir }}/out/play.yml", state: directory}
  - fetch: {src: "{{ item.src }}", dest: "{{ item.dest }}", flat: true}
    loop:
    - {src: [a], dest: out/}
    - {src: play.yml, dest: [a]}
    - {src: play.yml, dest: "{{ playbook_dir }}/out/"}
    loop_control: {label: bad}
    register: r
    ignore_errors: true
  - debug: {msg: "{{ r.results | map(attribute='msg') | map('replace', playbook_dir, '') | list }}"}
