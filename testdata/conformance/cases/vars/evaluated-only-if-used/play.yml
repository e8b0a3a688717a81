# Defaults that are overridden, an environment that needs facts, and a folder that is read in part.
- hosts: localhost
  gather_facts: false
  ignore_errors: true
  tasks:
    - {debug: {msg: own}, module_defaults: {debug: {msg: "{{ nowhere }}"}}}
    - {shell: 'echo "[$A$B]"', environment: {A: "{{ ansible_env.HOME }}", B: b}, register: r}
    - {include_vars: {dir: conf}, failed_when: false}
    - debug: {msg: "{{ r.stdout }} {{ first | default('unset') }}"}
    - {set_fact: {a: 1}, module_defaults: {debug: {msg: "{{ nowhere }}"}}}
