# reboot and wait_for_connection. A lab host does not survive a real reboot, so a script stands in for one.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: "prepare: a stand-in for shutdown"
      shell: |
        mkdir /opt/bin && echo first >/run/boot
        cat >/opt/bin/shutdown <<'END'
        #!/bin/sh
        echo "$@" >>/run/shutdown.log
        systemd-run sh -c 'systemctl stop ssh; systemctl kill user-1000.slice; sleep 3; date +%N >/run/boot; systemctl start ssh'
        END
        chmod +x /opt/bin/shutdown
    - name: in check mode
      reboot:
      ignore_errors: true
      check_mode: true
    - name: reboot
      reboot: {search_paths: [/opt/bin], boot_time_command: cat /run/boot, msg: back soon, pre_reboot_delay: 61}
      ignore_errors: true
    - name: no such program
      reboot: {search_paths: [/nowhere]}
      ignore_errors: true
    - name: a command that fails
      reboot: {reboot_command: "false"}
      ignore_errors: true
    - name: a host that stays up
      reboot: {reboot_command: /bin/true, reboot_timeout: 2}
      ignore_errors: true
    - name: it is there
      wait_for_connection: {timeout: 20}
      ignore_errors: true
    - name: nothing listens
      wait_for_connection: {timeout: 2}
      ignore_errors: true
      vars: {ansible_port: 2222}
    - name: "state: what shutdown was told"
      shell: |
        cat /run/shutdown.log
