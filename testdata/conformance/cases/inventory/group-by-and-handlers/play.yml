# Only the first host changes anything, and neither action notifies without changed_when.
- hosts: all
  gather_facts: false
  tasks:
    - {group_by: {key: inner}, notify: one}
    - {add_host: {name: c}, notify: one}
    - {add_host: {name: d}, notify: two, changed_when: true}
  handlers:
    - {name: one, debug: {msg: one}}
    - {name: two, debug: {msg: two}}
- name: A loop that fails adds nothing, and shows only its failure
  hosts: a
  gather_facts: false
  tasks:
    - {add_host: {name: "{{ item }}"}, loop: [e, f], failed_when: item == 'f', ignore_errors: true}
    - debug: {msg: "{{ 'e' in groups.all }}"}
