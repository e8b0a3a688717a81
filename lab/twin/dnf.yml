# dnf, yum_repository and rpm_key, against the real dnf and rpm.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: packages"
      import_tasks: tasks/rpms.yml
      vars: {tool: dnf}
    - name: "prepare: a release and a web server"
      shell: |
        systemd-run python3 -m http.server --bind 127.0.0.1 --directory /srv 8000
        mkdir -p /etc/yum.repos.d /etc/dnf/vars && echo 9 >/etc/dnf/vars/releasever
    - name: a repository
      yum_repository: {name: toys, description: Toys, baseurl: "file:///srv/rpms", gpgcheck: true, mode: "0644"}
      <<: *thrice
    - name: another in its file
      yum_repository: {name: more, file: toys, description: More, baseurl: ["file:///a", "file:///b"], enabled: false, exclude: [a, b], priority: 5}
      <<: *thrice
    - name: "state: the file"
      shell: |
        cat /etc/yum.repos.d/toys.repo
    - name: change it
      yum_repository: {name: more, file: toys, description: More, metalink: "file:///c", enabled: false}
      <<: *thrice
    - name: remove it
      yum_repository: {name: more, file: toys, state: absent}
      <<: *thrice
    - name: no address
      yum_repository: {name: bad, description: Bad}
      ignore_errors: true
    - name: another key's fingerprint
      rpm_key: {key: /srv/key.asc, fingerprint: 0123456789ABCDEF0123456789ABCDEF01234567}
      ignore_errors: true
      no_log: true
    - name: trust the key
      rpm_key: {key: /srv/key.asc}
      <<: *thrice
    - name: not a key
      rpm_key: {key: /srv/nothing}
      ignore_errors: true
    - name: refresh
      dnf: {update_cache: true, use_backend: dnf4}
      ignore_errors: true
    - name: a version
      dnf: {name: toy-1.0, use_backend: dnf4}
      <<: *thrice
    - name: any version will do
      dnf: {name: toy, use_backend: dnf4}
      ignore_errors: true
    - name: a least version
      dnf: {name: toy >= 1.2, use_backend: dnf4}
      <<: *thrice
    - name: no downgrade unasked
      dnf: {name: toy-1.0, use_backend: dnf4}
      ignore_errors: true
    - name: downgrade
      dnf: {name: toy-1.0, allow_downgrade: true, use_backend: dnf4}
      <<: *thrice
    - name: a file
      dnf: {name: /srv/rpms/noarch/toy-1.5-1.noarch.rpm, use_backend: dnf4}
      <<: *thrice
    - name: updates
      dnf: {list: updates, use_backend: dnf4}
      ignore_errors: true
    - name: excluded
      dnf: {name: "*", state: latest, exclude: toy, use_backend: dnf4}
      ignore_errors: true
    - name: everything
      dnf: {name: "*", state: latest, use_backend: dnf4}
      <<: *thrice
    - name: dependencies
      dnf: {name: "tower,a-package-*", state: latest, use_backend: dnf4}
      <<: *thrice
    - name: something provided
      dnf: {name: foundation, use_backend: dnf4}
      ignore_errors: true
    - name: only updates
      dnf: {name: unsigned, state: latest, update_only: true, use_backend: dnf4}
      ignore_errors: true
    - name: an unknown package
      dnf: {name: nothing, use_backend: dnf4}
      ignore_errors: true
    - name: a missing dependency
      dnf: {name: orphan, use_backend: dnf4}
      ignore_errors: true
    - name: "prepare: no signature"
      dnf: {name: unsigned, use_backend: dnf4}
      register: unsigned
      failed_when: false
    - name: "state: it was refused"
      debug: {msg: "{{ unsigned.msg is match('Failed to validate GPG signature') }}"}
    - name: no signature, unchecked
      yum: {name: unsigned, disable_gpg_check: true, use_backend: dnf4}
      <<: *thrice
    - name: remove
      dnf: {name: [tower, nothing], state: absent, use_backend: dnf4}
      <<: *thrice
    - name: remove what is unused
      dnf: {autoremove: true, use_backend: dnf4}
      <<: *thrice
    - name: distrust the key
      rpm_key: {key: "http://127.0.0.1:8000/key.asc", state: absent}
      <<: *thrice
    - name: remove the repository
      yum_repository: {name: toys, state: absent}
      <<: *thrice
    - name: "prepare: list the packages"
      package_facts: {manager: rpm}
    - name: "state: packages"
      debug: {msg: "{{ ansible_facts.packages }}"}
    - name: "state: repositories"
      shell: |
        ls -a /etc/yum.repos.d
