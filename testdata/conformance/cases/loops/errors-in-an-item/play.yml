- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    disks: [{size: 1}, {}, {size: 3}]
  tasks:
    - name: In the arguments
      set_fact: {last: "{{ item.size | int }}"}
      loop: "{{ disks }}"
      register: sized
    - debug: {msg: "{{ [sized.results is defined, last is defined] }}"}
    - name: In the condition
      command: "true"
      when: disks[item].size > 0
      loop: [0, 1, 2]
