# The first hosts skip each of these loops alike, and one later host differs in a single respect.
- hosts: all:!relay
  gather_facts: false
  vars:
    limit: "{{ own_limit | default(0) }}"
  tasks:
    - set_fact: {learnt: true}
      when: inventory_hostname == 'h8'

    - name: By group
      debug: {msg: "{{ item }}"}
      loop: [1, 2, 3, 4]
      when: "'special' in group_names"
      register: by_group

    - name: Over that result, by a variable behind another
      debug: {msg: "{{ item.item }}"}
      loop: "{{ by_group.results }}"
      loop_control: {label: "{{ item.item }}"}
      when: item.item <= limit | int

    - name: By a name that is missing for most
      debug: {msg: "{{ item }}"}
      loop: [1, 2, 3, 4]
      when: learnt is defined and item == 3

    - name: With other items, and another false condition
      debug: {msg: never}
      with_items: ["{{ prefix }}1", "{{ prefix }}2", "{{ prefix }}3", last]
      when: [item != 'common2', false]
      register: by_items

    - name: By the name of the result, before the first item has set it
      debug: {msg: "{{ item }}"}
      loop: [1, 2, 3, 4]
      when: learnt is defined and learnt is true
      register: learnt

    - name: By a lookup
      debug: {msg: "{{ item }}"}
      loop: [1, 2, 3, 4]
      when: item == 2 and lookup('vars', 'inventory_' ~ 'hostname') == 'h9'

    - name: With a delegate whose address depends on the host
      debug: {msg: never}
      loop: [1, 2, 3, 4]
      delegate_to: relay
      when: false

    - debug:
        msg:
          - "{{ by_group.results | map(attribute='item') | list }}"
          - "{{ by_group is skipped }}"
          - "{{ by_items.results | map(attribute='item') | list }}"
          - "{{ by_items.results | map(attribute='false_condition') | list }}"
