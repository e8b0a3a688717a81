# A change to the inventory notifies only through a later item, or if changed_when held before it.
- hosts: a
  gather_facts: false
  tasks:
    - {add_host: {name: "{{ item }}"}, loop: [c, d], notify: later item}
    - {add_host: {name: "{{ item }}"}, loop: [c, e], notify: last item}
    - {add_host: {name: "{{ item }}"}, loop: [f, g], when: item == 'f', notify: skipped item}
    - {group_by: {key: "{{ item }}"}, loop: [one, two], notify: groups}
    - {add_host: {name: h}, register: r, changed_when: r is changed, notify: own result}
  handlers:
    - {name: later item, debug: {msg: ran}}
    - {name: last item, debug: {msg: ran}}
    - {name: skipped item, debug: {msg: ran}}
    - {name: groups, debug: {msg: ran}}
    - {name: own result, debug: {msg: ran}}
