# Up to 2.18, text that holds a key's template is evaluated once a variable holds it. From 2.19 a lookup evaluates
# the keys among its terms, and the keys of JSON are never templates.
- hosts: localhost
  gather_facts: false
  vars:
    release: "8"
    base: {"php{{ release }}": present, "x{{ release }}": absent}
    joined: "{{ base | join(' ') }}"
  vars_files: [more.json]
  tasks:
    - set_fact: {text: "get {{ base | join(' ') }}", nested: ["{{ base }} !"], upper: "{{ base | map('regex_replace', '^', 'lib') | list }}"}
    - set_fact: {tainted: "{{ base | first }} {{ lookup('env', 'TZ') }}"}
    - debug: {msg: "{{ text }}; {{ nested }}; {{ upper }}; {{ joined }}; {{ tainted }}"}
    - {debug: {msg: "{{ item }}"}, loop: ["{{ base | join('+') }}"]}
    - {debug: {var: release}, with_items: "{{ base | list }}", loop_control: {label: x}}
    - {debug: {var: release}, with_list: ["{{ base | first }}"]}
    - {debug: {var: release}, with_nested: ["{{ base | list }}", [1]]}
    - {debug: {var: release}, with_dict: "{{ base }}"}
    - debug: {msg: "{{ lookup('list', base | first) }} {{ query('items', base | list) }}"}
    - {debug: {msg: "{{ item.key }}"}, loop: "{{ in_file | dict2items }}"}
    - {debug: {msg: "{{ item.key }}"}, loop: "{{ in_flag | dict2items }}"}
    - {debug: {msg: "{{ item.key }}"}, loop: "{{ in_yaml_flag | dict2items }}"}
