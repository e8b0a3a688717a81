- hosts: all
  gather_facts: false
  strategy: "{{ how }}"
  tasks:
    - {name: ignored, fail: {}, ignore_errors: true}
    - {name: not debugged, fail: {}, debugger: never, when: quiet is defined}
    - {name: fails, fail: {}}
