# failed_when does not get to forgive most errors on the controller.
- hosts: all
  gather_facts: false
  tasks:
    - name: "copy: {src: nope, dest: out}"
      copy: {src: nope, dest: out}
      failed_when: false
      ignore_errors: true
    - name: "template: {src: nope, dest: out}"
      template: {src: nope, dest: out}
      failed_when: false
      ignore_errors: true
    - name: "template: {src: bad.j2, dest: out}"
      template: {src: bad.j2, dest: out}
      failed_when: false
      ignore_errors: true
    - name: "script: nope"
      script: nope
      failed_when: false
      ignore_errors: true
    - name: "unarchive: {src: nope, dest: .}"
      unarchive: {src: nope, dest: .}
      failed_when: false
      ignore_errors: true
    - name: "include_vars: nope.yml"
      include_vars: nope.yml
      failed_when: false
      ignore_errors: true
    - name: "assemble: {src: nope, dest: out, remote_src: false}"
      assemble: {src: nope, dest: out, remote_src: false}
      failed_when: false
      ignore_errors: true
    - name: "fetch: {src: /nope, dest: x}"
      fetch: {src: /nope, dest: x}
      failed_when: false
      ignore_errors: true
    - name: "copy: {dest: out}"
      copy: {dest: out}
      failed_when: false
      ignore_errors: true
    - name: "template: {dest: out}"
      template: {dest: out}
      failed_when: false
      ignore_errors: true
    - name: "unarchive: {dest: .}"
      unarchive: {dest: .}
      failed_when: false
      ignore_errors: true
    - name: "fetch: {src: bad.j2}"
      fetch: {src: bad.j2}
      failed_when: false
      ignore_errors: true
    - name: "debug: {msg: a, var: b}"
      debug: {msg: a, var: b}
      failed_when: false
      ignore_errors: true
    - name: "debug: {foo: a}"
      debug: {foo: a}
      failed_when: false
      ignore_errors: true
    - name: "set_fact: {'a b': 1}"
      set_fact: {'a b': 1}
      failed_when: false
      ignore_errors: true
    - name: "pause: {seconds: x}"
      pause: {seconds: x}
      failed_when: false
      ignore_errors: true
    - name: "assert: {}"
      assert: {}
      failed_when: false
      ignore_errors: true
    - name: "add_host: {}"
      add_host: {}
      failed_when: false
      ignore_errors: true
    - name: "group_by: {}"
      group_by: {}
      failed_when: false
      ignore_errors: true
    - name: "package: {use: nope, name: x}"
      package: {use: nope, name: x}
      failed_when: false
      ignore_errors: true
    - name: "set_stats: {data: x}"
      set_stats: {data: x}
      failed_when: false
      ignore_errors: true
    - name: "fail: {foo: 1}"
      fail: {foo: 1}
      failed_when: false
      ignore_errors: true
