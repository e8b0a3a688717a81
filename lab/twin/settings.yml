# cron, authorized_key, timezone, pam_limits, alternatives, locale_gen and mount_facts.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: tools"
      shell: |
        apt-get update && apt-get install -y cron locales tzdata
        useradd -m ann
        echo 'tmpfs /mnt/x tmpfs size=1m 0 0' >/etc/fstab
    - name: a job
      cron: {name: tidy, user: ann, minute: 5, job: tidy}
      <<: *thrice
    - name: a variable
      cron: {name: MAILTO, user: ann, env: true, job: ops}
      <<: *thrice
    - name: one after it
      cron: {name: TZ, user: ann, env: true, job: UTC, insertafter: MAILTO}
      <<: *thrice
    - name: root's job
      cron: {name: boot, special_time: reboot, job: warm}
      <<: *thrice
    - name: remove it
      cron: {name: boot, state: absent}
      <<: *thrice
    - name: a file
      cron: {name: daily, cron_file: twin, user: ann, special_time: daily, job: run}
      <<: *thrice
    - name: "state: tables"
      shell: |
        crontab -l -u ann; crontab -l; cat /etc/cron.d/twin
    - name: a key
      ansible.posix.authorized_key: {user: ann, key: ssh-ed25519 AAAA ann, key_options: 'from="a,b",no-pty'}
      <<: *thrice
    - name: only another
      ansible.posix.authorized_key: {user: ann, key: ssh-rsa BBBB, exclusive: true, comment: new}
      <<: *thrice
    - name: no such user
      ansible.posix.authorized_key: {user: bob, key: ssh-rsa BBBB}
      ignore_errors: true
    - name: "state: keys"
      shell: |
        cd /home/ann; cat .ssh/authorized_keys; stat -c '%n %a %U %G' .ssh .ssh/*
    - name: a time zone
      community.general.timezone: {name: Asia/Tokyo}
      <<: *thrice
    - name: an unknown zone
      community.general.timezone: {name: Asia/Nowhere}
      ignore_errors: true
    - name: "prepare: the clock"
      setup: {filter: ansible_date_time}
    - name: "state: the zone"
      debug: {msg: "{{ [ansible_facts.date_time.tz, ansible_facts.date_time.tz_offset] }}"}
    - name: a limit
      community.general.pam_limits: {domain: ann, limit_type: soft, limit_item: nofile, value: 100, comment: files}
      <<: *thrice
    - name: raise it
      community.general.pam_limits: {domain: ann, limit_type: soft, limit_item: nofile, value: 200, use_max: true}
      <<: *thrice
    - name: keep the higher
      community.general.pam_limits: {domain: ann, limit_type: soft, limit_item: nofile, value: 50, use_max: true}
      ignore_errors: true
    - name: a new file
      community.general.pam_limits: {domain: "*", limit_type: "-", limit_item: core, value: unlimited, dest: /etc/security/limits.d/twin.conf}
      <<: *thrice
    - name: "state: limits"
      shell: |
        grep . /etc/security/limits.conf | tail -n 2; grep . /etc/security/limits.d/twin.conf
    - name: register
      community.general.alternatives: {name: toy, link: /usr/bin/toy, path: /bin/true, priority: 10, state: present}
      <<: *thrice
    - name: another with a follower
      community.general.alternatives: {name: toy, path: /bin/false, state: present, subcommands: [{name: toy2, link: /usr/bin/toy2, path: /bin/ls}]}
      <<: *thrice
    - name: choose
      community.general.alternatives: {name: toy, path: /bin/true}
      <<: *thrice
    - name: let the ranks choose
      community.general.alternatives: {name: toy, path: /bin/true, state: auto}
      <<: *thrice
    - name: unregister
      community.general.alternatives: {name: toy, path: /bin/true, state: absent}
      <<: *thrice
    - name: "state: alternatives"
      shell: |
        update-alternatives --display toy
    - name: locales
      community.general.locale_gen: {name: [en_GB.UTF-8, de_DE]}
      ignore_errors: true
      loop: [real, again] # in check mode Ansible misses the change that gplay reports
    - name: remove one
      community.general.locale_gen: {name: de_DE, state: absent}
      ignore_errors: true
    - name: an unknown locale
      community.general.locale_gen: {name: xx_XX}
      ignore_errors: true
    - name: "state: locales"
      shell: |
        locale -a; grep -E '^[a-z]|de_DE' /etc/locale.gen
    - name: configured mounts
      mount_facts: {sources: [static], include_aggregate_mounts: true}
      ignore_errors: true
    - name: live mounts
      mount_facts: {fstypes: ["devpt*"]}
      ignore_errors: true
    - name: from the program
      mount_facts: {fstypes: [devpts], sources: [mount]}
      ignore_errors: true
