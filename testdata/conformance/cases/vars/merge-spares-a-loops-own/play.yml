# What a loop gives its items, or carries from one to the next, is not merged with other variables of that name.
- hosts: all
  gather_facts: false
  vars:
    table: {play: 1}
    item: {play: 1}
  tasks:
    - debug: {msg: "{{ item }}"}
      loop: [{own: 1}]
    - set_fact: {seen: "{{ table | list }}", table: {fact: 1}}
      loop: [first, second]
    - debug: {msg: "{{ [seen, table] }}"}
