# A missing field skips a task only if its task did its work and the condition is false of nothing.
- hosts: all
  gather_facts: false
  vars:
    is_folder: "{{ absent.stat.isdir }}"
    is_no_folder: "{{ not absent.stat.isdir }}"
  tasks:
    - {stat: {path: /no/such/path}, register: absent}
    - {stat: {path: /}, register: root}
    - {stat: {path: "{{ item }}"}, loop: [/no/such/path, /], register: both}
    - {command: /bin/true, register: skipped, when: false}
    - {slurp: {src: /no/such/file}, register: forgiven, failed_when: false}
    - {slurp: {src: /no/such/hunter2}, register: hidden, ignore_errors: true, no_log: true}
    - {command: /bin/true, async: 60, poll: 0, register: job, vars: {ansible_async_dir: "{{ playbook_dir }}/jobs"}}
    - include_tasks: probe.yml
