- hosts: all
  gather_facts: false
  tasks:
  - debug:
    loop: [1]
    when: false
    loop_control: {label: "{{ nowhere }}"}
    register: r
    ignore_errors: true
  - debug: {msg: "{{ [r.failed, r.skipped, r.msg, r.results[0].msg] }}"}
