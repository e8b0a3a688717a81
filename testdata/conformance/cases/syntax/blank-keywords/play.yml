- name: A keyword with no value inherits nothing
  hosts: all
  gather_facts: false
  ignore_errors: true
  order: "{{ omit }}"
  tasks:
    - delegate_to: localhost
      block:
        - {name: No delegate, debug: , delegate_to: }
        - {name: An empty one, debug: , delegate_to: ''}
        - {name: A template that gives None, debug: , delegate_to: "{{ none }}"}
        - {block: [{name: In an inner block, debug: }], delegate_to: }
        - {import_tasks: inner.yml, delegate_to: }
        - include_tasks: {file: inner.yml, apply: {delegate_to: }}
    - {block: [{name: run_once, debug: , run_once: }], run_once: true}
    - {block: [{name: check_mode, command: "true", check_mode: }], check_mode: true}
    - {block: [{name: no_log, debug: , no_log: }], no_log: true}
    - {block: [{name: become, command: "true", become: }], become: true, become_exe: /nowhere, become_user: nobody}
    - {block: [{name: timeout, command: sleep 1.1, timeout: }], timeout: 1, run_once: true}
    - {block: [{name: notify, command: "true", notify: }], notify: Told}
    - block:
        - {set_fact: {kept: here}, delegate_to: localhost, delegate_facts: }
        - debug: var=kept
      delegate_facts: true
    - {block: [{name: ignore_errors, fail: , ignore_errors: }], rescue: [debug: msg=rescued]}
  handlers:
    - {name: Told, debug: , listen: }

- name: Other keywords with no value
  hosts: a
  gather_facts: false
  ignore_errors: true
  tasks:
    - {name: vars, debug: , vars: }
    - {name: register, debug: , register: }
    - {name: loop, debug: , loop: }
    - {name: until, debug: , until: }
    - {name: retries, fail: , until: false, retries: , delay: 0}
    - {name: retries alone, fail: , retries: , delay: 0}
    - {name: changed_when, command: "true", changed_when: }
    - {name: failed_when, command: "false", failed_when: }
    - {name: args, debug: , args: }
    - {name: loop_control, debug: , loop: [1], loop_control: {label: , index_var: , extended: }}
    - {name: module_defaults, debug: , module_defaults: }
    - {name: collections, debug: , collections: }

- name: What stands for a mapping of arguments
  hosts: a
  gather_facts: false
  ignore_errors: true
  tasks:
    - {name: omit, debug: {msg: own}, args: "{{ omit }}"}
    - {name: None, debug: {msg: own}, args: "{{ none }}"}
    - {name: Defaults that are omit, debug: , module_defaults: {debug: "{{ omit }}"}}
    - {name: Defaults that are text, debug: , module_defaults: {debug: "{{ 'x' }}"}}
    - {name: Defaults with no value, debug: , module_defaults: {debug: }}
    - {name: Defaults that are None, debug: , module_defaults: {debug: "{{ none }}"}}
    - {name: Defaults that are an empty list, debug: , module_defaults: {debug: []}}
    - {name: Another module's, debug: , module_defaults: {ping: "{{ 'x' }}"}}
