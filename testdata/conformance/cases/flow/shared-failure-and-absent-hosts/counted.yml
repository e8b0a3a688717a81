# A failure that has been cleared no longer counts towards max_fail_percentage.
- hosts: all
  gather_facts: false
  max_fail_percentage: 30
  tasks:
    - {fail: {}, when: inventory_hostname == 'h1'}
    - meta: clear_host_errors
    - {fail: {}, when: inventory_hostname == 'h2'}
    - debug: {msg: after}
