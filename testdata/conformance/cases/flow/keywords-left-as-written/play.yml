- hosts: all
  gather_facts: false
  tasks:
    - {debug: {}, run_once: "no", when: false, register: skipped}
    - {debug: {}, run_once: "no", loop: [], register: empty}
    - debug: {msg: "{{ skipped is defined }} {{ empty is defined }}"}
    - {group_by: {key: new}, delegate_to: "{{ item }}", loop: [a, b], run_once: true}
