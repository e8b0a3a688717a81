# A value that a handler, a rescue, chance or a new group may change is not called known.
- hosts: all
  gather_facts: false
  vars: {by_handler: play, by_block: play, by_chance: "{{ 1000 | random }}", steady: "{{ 1000 | random(seed=1) == 137 }}"}
  pre_tasks:
    - {debug: , changed_when: true, notify: mark}
    - block: [ping: , set_fact: {by_block: block}]
      rescue: [debug: ]
    - group_by: {key: "os_{{ ansible_os_family }}"}
  tasks: [{name: show, debug: }]
  handlers: [{name: mark, set_fact: {by_handler: handler}}]
