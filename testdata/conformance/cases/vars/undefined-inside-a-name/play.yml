- hosts: localhost
  gather_facts: false
  vars: {outer: "a {{ inner }} {{ one }}", inner: "b {{ two }}", lone: "{{ three }}"}
  tasks:
    - {name: "{{ outer }} and {{ lone }} {{ four }}", debug: {}}
