- hosts: all
  gather_facts: false
  vars: {limits: {disk: 3}}
  tasks:
    - set_fact: {kit_z: "{{ [1] | zip([2]) | list }}", kit_a: 1}
    - debug: {msg: "{{ [kit_z == [[1, 2]], query('varnames', '^kit_'), 'k' | extract(nowhere) | default('none'), 'k' | type_debug] }}"}
    - include_vars: {dir: "{{ playbook_dir }}/layers", hash_behaviour: merge}
    - debug: {var: limits}
