- hosts: all
  gather_facts: false
  tasks:
    - command: "true"
      register: probe
      until: false
      retries: 1
      delay: 0
      failed_when: false
    - debug: {msg: "{{ [probe.failed, probe.attempts] }}"}
    - command: "true"
      loop: [1]
      until: false
      retries: 1
      delay: 0
      failed_when: false
    - debug: {msg: reached}
