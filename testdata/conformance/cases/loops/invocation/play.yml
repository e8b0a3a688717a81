# Where a playbook can see a module's arguments.
- hosts: all
  gather_facts: false
  tasks:
  - stat: {name: "{{ item }}", get_checksum: "no"}
    loop: [/no/such/file]
    register: r
  - debug: {msg: "{{ [given.path, given.name, given.get_checksum, given.follow, given.checksum_algorithm] }}"}
    vars: {given: "{{ r.results[0].invocation.module_args }}"}
  - command: echo {{ item }}
    loop: [a, b]
    when: item == 'a'
    register: r
  - debug: {msg: "{{ [r.results[0].invocation.module_args._raw_params, r.results[0].invocation.module_args.chdir, 'invocation' in r.results[1]] }}"}
  - name: A password is not echoed
    uri: {url: "http://127.0.0.1/", url_username: me, password: swordfish}
    check_mode: true
    loop: [1]
    register: r
  - debug: {msg: "{{ 'swordfish' in (r | to_json) }}"}
  - name: A verdict sees it, and the variable does not keep it
    ping: {data: hello}
    register: r
    changed_when: r.invocation.module_args.data == 'hello'
  - debug: {msg: "{{ 'invocation' in r }}"}
  - block:
    - command: "false"
    rescue:
    - debug: {var: ansible_failed_result.invocation.module_args._raw_params}
