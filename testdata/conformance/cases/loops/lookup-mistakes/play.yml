- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - {debug: {msg: "{{ item }}"}, with_list: {k: v}}
    - {debug: {msg: "{{ item }}"}, with_indexed_items: {k: v}}
    - {debug: , with_sequence: start=2, register: open_ended}
    - {debug: , with_together: [], register: nothing}
    - debug:
        msg: "{{ ['must specify count or end' in open_ended.msg, 'at least one element in each list' in nothing.msg | default('')] }}"
    - debug: {msg: "{{ item.1 }}"}
      with_subelements:
        - [{disk: {parts: [boot]}}, {disk: null}]
        - disk.parts
        - skip_missing: true
      loop_control: {label: part}
