- hosts: all
  gather_facts: false
  vars:
    of_play: front
    mixed: "a-{{ of_play }}"
  tasks:
    - name: What the template lookup gives
      debug:
        msg:
          - "{{ lookup('template', 'braces.j2') }}"
          - "{{ lookup('template', 'braces.j2', convert_data=false) }}"
          - "{{ lookup('template', 'json.j2') }}"
          - "{{ lookup('template', 'json.j2') | from_json }}"
          - "{{ lookup('template', 'list.j2') }}"
          - "{{ lookup('template', 'number.j2') }}"
          - "{{ lookup('template', 'word.j2', template_vars={'word': '{{ of_play }}'}) }}"
    - name: A host's variables include one that only the play can evaluate
      debug:
        msg:
          - "{{ hostvars[inventory_hostname] | dict2items | selectattr('key', 'eq', 'good') | list }}"
          - "{{ hostvars | json_query('*.good') }}"
          - "{{ hostvars[inventory_hostname].url | default('undefined') }}"
    - name: Store that one
      set_fact:
        stored: "at {{ hostvars[inventory_hostname].url | default('undefined') }}"
    - command: echo text
      register: echoed
    - name: The classes of strings
      debug:
        msg:
          - "{{ stored }}"
          - "{{ [of_play | type_debug, mixed | type_debug, stored | type_debug, of_play | upper | type_debug] }}"
          - "{{ [echoed.stdout | type_debug, lookup('env', 'PATH') | type_debug, of_play | to_json | type_debug] }}"
