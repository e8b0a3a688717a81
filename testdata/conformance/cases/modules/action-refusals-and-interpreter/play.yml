# Some actions have words of their own for a wrong option, and setup describes the configured Python.
- hosts: localhost
  gather_facts: false
  tasks:
    - wait_for_connection: {foo: bar}
      register: waited
      ignore_errors: true
    - set_stats: {foo: bar}
      register: counted
      ignore_errors: true
    - setup: {gather_subset: "!all,!min,python"}
    - debug:
        msg:
          - "{{ waited.msg is search('Invalid options for wait_for_connection: foo$') }}"
          - "{{ counted.msg is search('Invalid options for set_stats: foo$') }}"
          - "{{ ansible_facts.python.executable }}"
