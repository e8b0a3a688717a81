# What a loop gives its items, or carries from one to the next, is not merged with other variables of that name.
- hosts: all
  gather_facts: false
  vars:
    table: {play: 1}
    item: {play: 1}
    pair: {a: 1, b: 2}
  tasks:
    - debug: {msg: "{{ item }}"}
      loop: [{own: 1}]
    - set_fact: {seen: "{{ table | list }}", table: {fact: 1}}
      loop: [first, second]
    - debug: {msg: "{{ [seen, table] }}"}
    - name: Of two equal mappings, the higher gives the order of keys
      debug: {msg: "{{ pair | list }}"}
      vars: {pair: {b: 2, a: 1}}
