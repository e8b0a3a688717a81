# From 2.19, hosts for which no_log differs include a file separately.
- hosts: all
  gather_facts: false
  tasks:
    - include_tasks: tasks.yml
      no_log: "{{ inventory_hostname == 'h1' }}"
    - include_tasks: tasks.yml
      no_log: "{{ inventory_hostname == 'h1' }}"
      loop: [one]
