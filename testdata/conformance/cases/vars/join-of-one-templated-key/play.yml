- hosts: all
  gather_facts: false
  vars:
    word: w
    table: {"{{ word }}": 1}
  tasks:
    - set_fact:
        filtered: "{{ table | dict2items | map(attribute='key') | join(',') }}"
        called: "{{ ','.join(table) }}"
        picked: "{{ table | first }}"
    - debug: {msg: "{{ filtered }} {{ called }} {{ picked }}"}
