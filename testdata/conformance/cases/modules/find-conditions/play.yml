# A condition that is empty or odd must not find more than Ansible does: a clean-up deletes what is found.
- hosts: all
  gather_facts: false
  tasks:
    - find: "{{ {'paths': 't'} | combine(item) }}"
      loop:
        - {age: ""}
        - {size: ""}
        - {age: "+1"}
        - {age: 999999999999999999w}
        - {size: 99999999999999t}
        - {depth: -1}
        - {mode: ""}
        - {contains: key$}
        - {contains: '\r', read_whole_file: true}
        - {paths: bad, contains: key}
      loop_control: {label: "{{ item | to_json }}"}
      register: found
      ignore_errors: true
    - debug: {msg: "{{ item.files | default([]) | map(attribute='path') | sort | join(' ') }}"}
      loop: "{{ found.results }}"
      loop_control: {label: "{{ item.item | to_json }}"}
