- hosts: all
  gather_facts: false
  vars: {topic: reload}
  roles: [web]
  tasks:
    - debug:
      changed_when: true
      notify: ["web : config changed", reload]
  handlers:
    - {name: Templated topic, debug: , listen: "{{ topic }}"}
    - {name: reload, debug: }
