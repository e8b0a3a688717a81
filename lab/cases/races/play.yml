# Ordinary idioms that pass under Ansible because it is slow.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: A daemon that needs 0.1 s to come up
      shell: |
        mkdir -p /srv/t
        printf '[Unit]\nStartLimitIntervalSec=0\n[Service]\nExecStart=/bin/sh -c "sleep 0.1; echo tok >/srv/t/token; exec sleep 1000"\nExecStopPost=/bin/rm -f /srv/t/token\n' >/etc/systemd/system/app.service
        systemctl daemon-reload
    - systemd: {name: app, state: started}
    - {slurp: {src: /srv/t/token}, register: read_after_start, ignore_errors: true}
    - command: systemctl restart app
    - {command: cat /srv/t/token, register: restart_by_command, ignore_errors: true}
    - shell: nohup sh -c 'sleep 3; touch /srv/t/late' >/dev/null 2>&1 &
    - {stat: {path: /srv/t/late}, register: no_delay, until: no_delay.stat.exists, retries: 30, delay: 0, ignore_errors: true}
    - {copy: {dest: /srv/t/bounce, content: "systemctl restart app", mode: "0755"}}
    - shell: /srv/t/bounce
    - {slurp: {src: /srv/t/token}, register: restart_in_a_script, ignore_errors: true}
    - shell: (sleep 0.1; touch /srv/t/soon) >/dev/null 2>&1 &
    - {file: {path: /srv/t/soon}, register: background_job, ignore_errors: true}
    - {copy: {dest: /srv/t/version.py, content: "print(1)"}}
    - {command: python3 -m version, args: {chdir: /srv/t}}
    - {copy: {dest: /srv/t/version.py, content: "print(2)"}}
    - {command: python3 -m version, args: {chdir: /srv/t}, register: replaced_python, failed_when: replaced_python.stdout != '2', ignore_errors: true}
    - debug: {msg: "RESULT {{ item }} failed={{ lookup('vars', item) is failed }}"}
      loop: [read_after_start, restart_by_command, no_delay, restart_in_a_script, background_job, replaced_python]
