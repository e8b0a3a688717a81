- hosts: all
  gather_facts: false
  tasks:
  - set_fact: {is_older: "{{ item[0] is version(item[1], '<', version_type='semver') }}"}
    loop:
    - [1.0.0+001, 1.0.1]
    - [1.0.0+a, 1.0.0+b]
    - [1.0.0-a.2, 1.0.0-a.b]
    - [1.0.0-0a, 1.0.0-0a.1]
    - [99999999999999999999.0.0, 100000000000000000000.0.0]
    register: r
  - debug: {msg: "{{ r.results | map(attribute='ansible_facts.is_older') | list }}"}
  - name: A number in a prerelease has no leading zero
    debug: {msg: "{{ '1.0.0-01' is version('1.0.0', '<', version_type='semver') }}"}
    ignore_errors: true
  - name: A version has all three numbers
    debug: {msg: "{{ '1.0' is version('1.0.1', '<', version_type='semver') }}"}
    ignore_errors: true
