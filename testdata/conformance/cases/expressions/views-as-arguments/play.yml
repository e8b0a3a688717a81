# Views and ranges that a format prints.
- hosts: localhost
  gather_facts: false
  vars_files: [vars.yml]
  ignore_errors: true
  tasks:
    - {"debug": {"msg": "{{ '{a}'.format('a', a={'a': 1}.values()) }}"}}
    - {"debug": {"msg": "{{ 'x {} {!r}'.format(conf.keys(), conf.items()) }}"}}
    - {"debug": {"msg": "{{ 'x %s' | format(conf.keys()) }}"}}
    - {"debug": {"msg": "{{ 'x {0[0]}'.format(conf.keys()) }}"}}
