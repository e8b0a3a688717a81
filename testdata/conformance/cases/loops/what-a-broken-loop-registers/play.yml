- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - {debug: {}, loop: "{{ 'text' }}", register: no_list}
    - {debug: {}, loop: "{{ nowhere }}", register: undefined}
    - {debug: {}, loop: "{{ 'text' | from_json }}", register: failing}
    - {debug: {}, with_dict: text, register: lookup_fails}
    - {debug: {}, loop: [1], loop_control: {loop_var: "{{ nowhere }}"}, register: no_name}
    - debug: {msg: "{{ lookup('vars', item).changed | default('absent') }}"}
      loop: [no_list, undefined, failing, lookup_fails, no_name]
