- hosts: a
  gather_facts: false
  become:
  diff:
  tasks:
    - {copy: {content: new, dest: made}, register: made, timeout: }
    - debug: {msg: "{{ made.diff | length > 0 }}"}
