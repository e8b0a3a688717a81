- hosts: all
  gather_facts: false
  max_fail_percentage: 0
  tasks:
    - name: bring
      include_tasks: {file: "{{ 'missing' if inventory_hostname == 'h1' else 'present' }}.yml"}
