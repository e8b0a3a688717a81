# user and group.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: add a group
      group: {name: crew, gid: 2000}
      <<: *thrice
    - name: renumber it
      group: {name: crew, gid: 2001}
      <<: *thrice
    - name: a system group
      group: {name: daemons, system: true}
      <<: *thrice
    - name: a number that is taken
      group: {name: twin, gid: 2001}
      ignore_errors: true
    - name: a shared number
      group: {name: twin, gid: 2001, non_unique: true}
      <<: *thrice
    - name: remove a group
      group: {name: twin, state: absent}
      <<: *thrice
    - name: add a user
      user: {name: ann, uid: 1500, comment: Ann, shell: /bin/bash, groups: [crew, daemons], password: $6$salt$hash, expires: 2000000000, umask: "077"}
      <<: *thrice
    - name: a system user with no home
      user: {name: kube, system: true, group: daemons, create_home: false, shell: /sbin/nologin}
      <<: *thrice
    - name: a user named like a group
      user: {name: crew, home: /srv/deep/crew}
      <<: *thrice
    - name: append a group
      user: {name: ann, groups: adm, append: true}
      <<: *thrice
    - name: "state: members"
      shell: |
        grep ann /etc/group
    - name: set the groups
      user: {name: ann, groups: "crew,4"}
      <<: *thrice
    - name: clear the groups
      user: {name: ann, groups: ""}
      <<: *thrice
    - name: lock
      user: {name: ann, password_lock: true}
      <<: *thrice
    - name: a new password, still locked
      user: {name: ann, password: $6$salt$other, password_lock: true}
      <<: *thrice
    - name: a password only for new users
      user: {name: ann, password: $6$salt$never, update_password: on_create}
      <<: *thrice
    - name: unlock and never expire
      user: {name: ann, password_lock: false, expires: -1}
      <<: *thrice
    - name: password ages
      user: {name: ann, password_expire_min: 1, password_expire_max: 90, password_expire_warn: 5}
      <<: *thrice
    - name: move the home
      user: {name: ann, home: /srv/ann, move_home: true, comment: "", group: crew}
      <<: *thrice
    - name: a missing home is made
      user: {name: kube}
      <<: *thrice
    - name: an SSH key
      user: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519}
      <<: *thrice
    - name: a key with a passphrase
      user: {name: crew, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_passphrase: open sesame}
      ignore_errors: true
    - name: an unknown group
      user: {name: bob, groups: nowhere}
      ignore_errors: true
    - name: a primary group cannot go
      group: {name: daemons, state: absent}
      ignore_errors: true
    - name: "state: accounts and homes"
      shell: |
        ssh-keygen -y -P 'open sesame' -f /srv/deep/crew/.ssh/id_ed25519 | cut -d' ' -f1,3-
        tail -n 3 /etc/passwd /etc/group
        tail -n 3 /etc/shadow | cut -d: -f1,2,4-
        find /srv/ann /srv/deep /home/kube -printf '%p %m %u %g\n' | sort
    - name: remove a user
      user: {name: ann, state: absent, remove: true}
      <<: *thrice
    - name: "state: what is left"
      shell: |
        ls /srv; grep -c ann /etc/passwd || true
