- hosts: all
  gather_facts: false
  tasks:
  - pip: {name: nothing}
    register: pip
  - uri: {url: "nowhere:"}
    register: uri
  - debug: {msg: "{{ pip.whose }}, {{ uri.whose }}"}
