# A key's template is evaluated once a variable holds it as a value: not before, and not after a lookup up to 2.18.
- hosts: localhost
  gather_facts: false
  vars:
    release: "8"
    base: {"php{{ release }}": present, "x{{ release }}": absent}
    names: "{{ base | list }}"
  tasks:
    - debug: {msg: "{{ names }} {{ base.keys() | list }}"}
    - set_fact: {stored: "{{ base | list }}", one: "{{ base | first }}"}
    - debug: {msg: "{{ stored }} {{ one }}"}
    - {debug: {msg: "{{ item.0 }}"}, loop: "{{ base | dictsort }}"}
    - {debug: {msg: "{{ item.key }}"}, loop: "{{ lookup('dict', base) }}"}
    - {debug: {msg: "{{ item.key }}"}, loop: "{{ base | dict2items }}", register: earlier}
    - debug: {msg: "{{ earlier.results[0].item.key }}"}
