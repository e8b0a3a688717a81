# Views and ranges that a format prints, and containers as the options of lookups.
- hosts: localhost
  gather_facts: false
  vars_files: [vars.yml]
  ignore_errors: true
  tasks:
    - {"debug": {"msg": "{{ '{a}'.format('a', a={'a': 1}.values()) }}"}}
    - {"debug": {"msg": "{{ 'x {} {!r}'.format(conf.keys(), conf.items()) }}"}}
    - {"debug": {"msg": "{{ 'x %s' | format(conf.keys()) }}"}}
    - {"debug": {"msg": "{{ 'x {0[0]}'.format(conf.keys()) }}"}}
    - {"debug": {"msg": "{{ lookup('ini', 'nope', section={'a': 1}, errors='warn') }}"}}
    - {"debug": {"msg": "{{ lookup('ini', 'nope', encoding=[1], errors='ignore') }}"}}
    - {"debug": {"msg": "{{ lookup('csvfile', 'ann', encoding=[1], errors='ignore') }}"}}
    - {"debug": {"msg": "{{ lookup('csvfile', 'ann', delimiter=[1], errors='ignore') }}"}}
