- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ query('csvfile', 'a', quoted, file='rows.csv', delimiter=',') }}"}
      vars: {quoted: 'b "c"'}
