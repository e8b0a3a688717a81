- hosts: all
  gather_facts: false
  tasks:
    - set_fact: {kept: true, cacheable: true}
    - debug: var=ansible_facts
    - debug: var=ansible_facts
      vars: {ansible_facts: {by: task}}
    - set_fact: {ansible_facts: "{{ ansible_facts | combine({'by': 'set_fact'}) }}"}
    - debug: {msg: "{{ [ansible_facts, hostvars[inventory_hostname].ansible_facts, by is defined] }}"}
    - set_fact: {later: true, cacheable: true}
    - debug: {msg: "{{ [ansible_facts, later] }}"}
