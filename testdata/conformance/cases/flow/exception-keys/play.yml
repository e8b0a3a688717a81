# From 2.19 every failure has an exception, which failed_when moves aside when it overrules a module's.
- hosts: all[0]
  gather_facts: false
  ignore_errors: true
  tasks:
    - {command: "false", register: module_failed}
    - {fail: {}, register: action_failed}
    - {debug: {msg: "{{ nothing }}"}, register: undefined}
    - {command: "false", failed_when: false, register: overruled}
    - {command: "false", failed_when: true, register: confirmed}
    - {command: "true", failed_when: false, register: passed}
    - {command: "true", failed_when: true, register: condemned}
    - {command: "true", until: false, retries: 1, delay: 0, register: exhausted}
    - {command: "false", until: true, retries: 1, delay: 0, register: accepted}
    - {command: "false", failed_when: "'exception' not in seen", register: seen}
    - {command: "false", loop: [1], register: looped}
    - {command: "false", loop: [1], failed_when: false, register: loop_overruled}
    - debug: {msg: "{{ lookup('vars', item) | list | select('search', 'exception') | list }}"}
      loop: [module_failed, action_failed, undefined, overruled, confirmed, passed, condemned, exhausted, accepted, seen, looped, loop_overruled]
    - debug: {msg: "{{ (looped.results + loop_overruled.results) | map('select', 'search', 'exception') | map('list') | list }}"}
    - debug: {msg: "{{ module_failed.exception | default('none') }} {{ overruled.failed_when_suppressed_exception | default('none') }}"}
    - {assert: {that: false}, failed_when: false, register: asserted}
    - {fail: {}, failed_when: false, register: refused}
    - {raw: "false", failed_when: false, register: bare}
    - {include_vars: nothing.yml, failed_when: false, register: included}
    - {fail: {}, failed_when: "'exception' in unseen", register: unseen}
    - {fail: {}, until: true, retries: 1, delay: 0, register: waved_on}
    - {debug: {msg: "{{ lookup('vars', item) | list | select('search', 'exception') | list }}"}, loop: [asserted, refused, bare, included, unseen, waved_on]}
