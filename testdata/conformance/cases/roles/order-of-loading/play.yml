# Each use of a role is named. Imports are loaded section by section, with post_tasks before tasks, and a role's
# handlers follow those of the roles that it imports.
- hosts: localhost
  gather_facts: false
  roles: [plain, plain]
  pre_tasks:
    - {debug: {msg: "{{ ansible_play_role_names }} {{ shared }}"}, changed_when: true, notify: [twice, same]}
  tasks:
    - import_role: {name: outer}
    - import_role: {name: early}
    - {include_role: {name: plain}, loop: [1, 2]}
    - {debug: {msg: "{{ role_names }} {{ ansible_role_names | sort }} {{ shared }}"}, changed_when: true, notify: topic}
  post_tasks:
    - import_role: {name: late}
