# Restarts a service on lab hosts, one at a time. docs/performance.md has the command.
- hosts: all
  become: true
  gather_facts: false
  serial: 1
  tasks:
    - name: Take the host out of service
      command: logger draining
    - {name: Skipped 1, debug: {msg: never}, when: false}
    - {name: Skipped 2, debug: {msg: never}, when: false}
    - {name: Skipped 3, debug: {msg: never}, when: false}
    - {name: Skipped 4, debug: {msg: never}, when: false}
    - {name: Skipped 5, debug: {msg: never}, when: false}
    - {name: Skipped 6, debug: {msg: never}, when: false}
    - {name: Skipped 7, debug: {msg: never}, when: false}
    - {name: Skipped 8, debug: {msg: never}, when: false}
    - {name: Skipped 9, debug: {msg: never}, when: false}
    - {name: Skipped 10, debug: {msg: never}, when: false}
    - name: Restart
      service: {name: systemd-journald, state: restarted}
    - name: Check
      command: systemctl is-active systemd-journald
