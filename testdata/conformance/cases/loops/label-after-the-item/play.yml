- hosts: all
  gather_facts: false
  tasks:
    - command: echo {{ item }}{{ item }}
      register: echoed
      loop: [a, b]
      loop_control: {label: "{{ echoed.stdout }}"}
    - name: A label that is undefined for a skipped item
      debug: {msg: "{{ item.size }}"}
      when: item.size is defined
      loop: [{size: 1}, {}]
      loop_control: {label: "{{ item.size }}"}
      ignore_errors: true
