# Hardened sudo and sshd, and the terminal that Ansible's ssh connection has.
- hosts: all
  gather_facts: false
  vars:
    ansible_pipelining: false
    hidden: "{{ 'rekram-terces' | reverse }}"
  tasks:
    - {raw: 'echo warning >&2; echo value', register: raw}
    - {raw: 'echo warning >&2; id -un', register: root, become: true}
    - {raw: 'echo warning >&2; echo value', register: apart, vars: {ansible_ssh_use_tty: false}}
    - {script: both.sh, register: script}
    - debug: {msg: "RESULT terminal {{ [raw.stdout, root.stdout, apart.stdout, apart.stderr, script.stdout] }}"}
    - {command: pwd, become: true, register: where, vars: {ansible_sudo_chdir: /srv}}
    - debug: {msg: "RESULT chdir {{ where.stdout }}"}

    - name: prepare - sudo records its streams
      become: true
      shell: |
        echo 'Defaults log_input, log_output, !compress_io' > /etc/sudoers.d/log
    - {copy: {content: "{{ hidden }}", dest: /srv/secret, mode: '600'}, become: true, no_log: true}
    - {command: "test -s /srv/secret -a {{ hidden }}", become: true, no_log: true}
    - {shell: 'ls /var/log/sudo-io/00/00/01/log; grep -rl "secret-[m]arker" /var/log/sudo-io/*/*/*/*in', become: true, register: found, failed_when: false}
    - debug: {msg: "RESULT recorded {{ found.stdout_lines }}"}

    - name: prepare - sudo insists on a terminal, and sshd allows one session
      become: true
      shell: |
        set -e
        echo 'Defaults requiretty' > /etc/sudoers.d/tty
        echo 'MaxSessions 1' > /etc/ssh/sshd_config.d/one.conf; systemctl reload ssh
        printf '#!/bin/sh\nsudo id -un\n' > /srv/inner; chmod 755 /srv/inner
    - meta: reset_connection
    - {shell: sudo id -un, register: user_shell}
    - {command: /srv/inner, register: user_script}
    - {raw: sudo id -un, register: user_raw}
    - {script: both.sh, register: sent_script}
    - {shell: 'sudo -u nobody id -un', become: true, register: root_shell}
    - {command: id -un, become: true, become_user: daemon, register: third, vars: {ansible_shell_allow_world_readable_temp: true}}
    - debug:
        msg: "RESULT hardened {{ [user_shell, user_script, user_raw, sent_script, root_shell, third] | map(attribute='stdout_lines') | list }}"
