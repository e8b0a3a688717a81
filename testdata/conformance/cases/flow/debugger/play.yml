- hosts: all
  gather_facts: false
  vars: {word: wrong, good: right}
  tasks:
    - name: new arguments
      command: {argv: [test, "{{ word }}", "=", right], chdir: /nowhere}
      debugger: on_failed
      notify: told
    - name: new variables
      assert: {that: word == 'right', quiet: true}
      debugger: on_failed
    - name: the variable is as it was
      debug: {var: word}
    - name: skipped
      debug: {msg: now it runs}
      when: word == 'right'
      debugger: on_skipped
    - name: ignored
      fail:
      ignore_errors: true
      debugger: on_failed
    - name: always
      debug: {msg: first}
      register: last
      debugger: always
    - debug: {var: last.msg}
    - block:
        - name: left failed
          fail:
          debugger: on_failed
      rescue:
        - debug: {msg: rescued}
  handlers:
    - {name: told, debug: {msg: told}}
