# Each module call leaves its "Invoked with" line in the host's journal, with no secret in it.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - file: {path: /tmp/audit-plain, state: directory}
    - ansible.builtin.lineinfile: {dest: /tmp/audit-plain/a, line: "audit-url https://me:HIDDEN@host/x", create: true}
    - shell: echo audit-shell me:HIDDEN@host
    - copy: {content: HIDDEN, dest: /tmp/audit-copy}
    - user: {name: audit-user, password: HIDDEN, comment: not HIDDEN here}
    - {uri: {url: "http://127.0.0.1:1/audit-uri", user: me, password: HIDDEN}, failed_when: false}
    - {service: {name: audit-service, state: stopped}, failed_when: false}
    - {command: echo audit-async, async: 10, poll: 1}
    - {stat: {path: /tmp/audit-check}, check_mode: true}
    - {stat: {path: /tmp/audit-facility}, vars: {ansible_syslog_facility: LOG_LOCAL3}}
    - {stat: {path: /tmp/audit-account}, become: false}
    - {command: echo audit-no-log HIDDEN, no_log: true}
    - {command: echo audit-off HIDDEN, vars: {ansible_no_target_syslog: true}}
    - {stat: {path: /tmp/audit-invalid, no_such: HIDDEN}, ignore_errors: true}
    - {shell: journalctl --sync; journalctl --all -o json | grep 'Invoked with', register: journal, no_log: true}
    - set_fact: {lines: "{{ journal.stdout_lines | map('from_json') | selectattr('MESSAGE', 'search', 'audit-') }}"}
    - debug: {msg: "RESULT secrets: {{ journal.stdout.count('HIDDEN') }}"}
    # Ansible's copy first calls stat, and the two list the options that were not given in different orders.
    - debug:
        msg: >-
          RESULT {{ item.SYSLOG_IDENTIFIER }} facility={{ item.SYSLOG_FACILITY }} priority={{ item.PRIORITY }} root={{ item._UID == '0' }}
          {{ item.MESSAGE.split() | select('search', 'audit-|[*]|^(content|password|state)=[^F]') | reject('search', '=None|^_original') | sort | join(' ') }}
      loop: "{{ lines | rejectattr('SYSLOG_IDENTIFIER', 'eq', 'ansible-ansible.legacy.stat') }}"
      loop_control: {label: "{{ item.SYSLOG_IDENTIFIER }}"}
