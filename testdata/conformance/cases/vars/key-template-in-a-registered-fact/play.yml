# A key's template that set_fact has taken in counts in the registered result as it does in the fact.
- hosts: all
  gather_facts: false
  vars:
    table: {"k-{{ inventory_hostname }}": 1}
  tasks:
    - set_fact: {text: "is {{ table }}", names: "{{ table | list }}"}
      register: result
    - debug: {msg: "{{ text }}, {{ result.ansible_facts.text }}"}
    - debug: {msg: "{{ names[0] }}, {{ result.ansible_facts.names[0] }}"}
