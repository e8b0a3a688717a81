# systemd_service, service, sysvinit and service_facts.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: a unit and an init script"
      shell: |
        printf '[Service]\nExecStart=/bin/sleep 1000\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\n' >/lib/systemd/system/nap.service
        printf '[Service]\nType=oneshot\nExecStart=/bin/false\n' >/lib/systemd/system/broken.service
        cat >/etc/init.d/old <<'END'
        #!/bin/sh
        ### BEGIN INIT INFO
        # Provides: old
        # Default-Start: 2 3 4 5
        # Default-Stop: 0 1 6
        ### END INIT INFO
        . /lib/lsb/init-functions
        case $1 in
          start) touch /run/old; echo start >>/run/old.log;;
          stop) rm /run/old; echo stop >>/run/old.log;;
          reload) echo reload >>/run/old.log;;
          status) test -e /run/old && echo old is running || exit 3;;
        esac
        END
        chmod +x /etc/init.d/old
        update-rc.d old defaults-disabled
    - name: reload the manager
      systemd_service: {daemon_reload: true}
      <<: *thrice
    - name: start and enable
      systemd_service: {name: nap, state: started, enabled: true}
      <<: *thrice
    - name: restart
      systemd: {name: nap.service, state: restarted}
      <<: *thrice
    - name: reload
      service: {name: nap, state: reloaded, sleep: 1}
      <<: *thrice
    - name: stop and disable
      service: {name: nap, state: stopped, enabled: false}
      <<: *thrice
    - name: mask
      systemd_service: {name: nap, masked: true}
      <<: *thrice
    - name: a masked unit does not start
      systemd_service: {name: nap, state: started}
      ignore_errors: true
    - name: unmask and enable
      systemd_service: {name: nap, masked: false, enabled: true}
      <<: *thrice
    - name: "prepare: units that are enabled by another name, through a socket, and until the next boot"
      shell: |
        cd /lib/systemd/system
        printf '[Service]\nExecStart=/bin/true\n[Install]\nAlias=doze.service\n' >rest.service
        printf '[Service]\nExecStart=/bin/true\n[Install]\nAlso=woken.socket\n' >woken.service
        printf '[Socket]\nListenStream=/run/woken\n[Install]\nWantedBy=sockets.target\n' >woken.socket
        printf '[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n' >brief.service
        systemctl enable rest woken && systemctl enable --runtime brief
    - name: enable each of those
      systemd_service: {name: "{{ item }}", enabled: true}
      loop: [doze, woken, brief]
      ignore_errors: true
    - name: disable the socket's service
      systemd_service: {name: woken, enabled: false}
      <<: *thrice
    - name: enable the socket's service
      systemd_service: {name: woken, enabled: true}
      <<: *thrice
    - name: a unit that fails
      service: {name: broken, state: started}
      ignore_errors: true
    - name: a static unit
      systemd_service: {name: broken, enabled: true}
      ignore_errors: true
    - name: a missing unit
      service: {name: nothing, state: stopped}
      ignore_errors: true
    - name: only asking about a missing unit
      systemd_service: {name: nothing}
      ignore_errors: true
    - name: a pattern
      systemd_service: {name: "na*", state: started}
      ignore_errors: true
    - name: no name
      systemd_service: {state: started}
      ignore_errors: true
    - name: the manager's own options pass through
      service: {name: nap, state: started, daemon_reload: true}
      ignore_errors: true
    - name: the manager's module_defaults apply, under the task's own arguments
      service: {state: stopped}
      module_defaults:
        systemd: {name: nap, state: started}
        sysvinit: {name: old, enabled: true}
      ignore_errors: true
    - name: and so do those of a manager that is named
      service: {use: sysvinit, state: stopped}
      module_defaults:
        systemd: {name: nap}
        sysvinit: {name: old}
      ignore_errors: true
    - name: "prepare: units that may start less often than gplay can restart them"
      shell: |
        unit() { printf '[Unit]\nStartLimitBurst=2\nStartLimitIntervalSec=%s\n[Service]\nExecStart=%s\n' "$2" "$3" >/lib/systemd/system/$1.service; }
        unit limited 500ms '/bin/sleep 1000'
        unit unclean 500ms '/bin/sh -c "trap \"exit 143\" TERM; sleep 1000 & wait"'
        unit rationed 1h '/bin/sleep 1000'
        unit follower 500ms '/bin/sleep 1000'
        printf '[Unit]\nRequires=limited.service\nAfter=limited.service\n' >>/lib/systemd/system/follower.service
        systemctl start follower
    - name: restart one again and again
      service: {name: limited, state: restarted}
      loop: [1, 2, 3, 4, 5, 6]
    - name: "state: a unit that requires it is still up"
      shell: sleep 0.5; systemctl is-active follower
    - name: restart one that exits with an error when it is stopped
      service: {name: unclean, state: restarted}
      loop: [1, 2, 3, 4, 5, 6]
    - name: a limit that is meant for an hour holds
      service: {name: rationed, state: restarted}
      loop: [1, 2, 3]
      ignore_errors: true
    - name: start a script
      sysvinit: {name: old, state: started, enabled: true, runlevels: [2, 3]}
      <<: *thrice
    - name: restart a script
      service: {name: old, state: restarted, use: sysvinit, sleep: 0}
      <<: *thrice
    - name: stop a script
      sysvinit: {name: old, state: stopped, enabled: false, runlevels: [3]}
      <<: *thrice
    - name: a missing script
      sysvinit: {name: nothing, state: started}
      ignore_errors: true
    - name: "prepare: list the services"
      service_facts:
    - name: "state: the list"
      debug: {msg: "{{ ansible_facts.services | dict2items | rejectattr('key', 'match', 'user|systemd-(hostnamed|tmpfiles)') | map(attribute='value') | sort(attribute='name') | map('dictsort') | map('map', 'last') | map('join', ' ') }}"}
    - name: "state: units and links"
      shell: |
        systemctl is-enabled nap; systemctl is-active nap; cat /run/old.log; ls /etc/rc?.d/*old
