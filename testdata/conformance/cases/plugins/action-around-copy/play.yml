# An action plugin that renders files and hands them to Ansible's copy action, a filter that takes Jinja's
# context, and one that replaces a built-in filter.
- hosts: all
  gather_facts: false
  vars: {word: "{{ 1 + 1 }}x"}
  roles: [r]
