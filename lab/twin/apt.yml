# apt, package, dpkg_selections and package_facts.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: two versions of a package, in a repository"
      shell: |
        systemd-run python3 -m http.server --bind 127.0.0.1 --directory /srv 8000
        mkdir -p /srv/debs && cd /srv/debs
        for version in 1.0 1.5 2.0; do
          mkdir -p /tmp/toy/DEBIAN /tmp/toy/etc && echo $version >/tmp/toy/etc/toy.conf
          echo /etc/toy.conf >/tmp/toy/DEBIAN/conffiles
          printf 'Package: toy\nVersion: %s\nArchitecture: all\nMaintainer: m\nDescription: d\nSection: misc\nProvides: plaything\n' $version >/tmp/toy/DEBIAN/control
          dpkg-deb -b /tmp/toy toy_$version.deb
          { dpkg-deb -f toy_$version.deb; printf 'Filename: ./toy_%s.deb\nSize: %s\nSHA256: %s\n\n' $version $(stat -c %s toy_$version.deb) $(sha256sum <toy_$version.deb | cut -d' ' -f1); } >>Packages
        done
        echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list.d/toy.list
        apt-get update && apt-get install -y python3-apt
        sleep 1
    - name: refresh
      apt: {update_cache: true}
      ignore_errors: true
    - name: fresh enough
      apt: {cache_valid_time: 3600}
      ignore_errors: true
    - name: install
      apt: {name: [tree, jq]}
      <<: *thrice
    - name: through package
      package: {name: unzip, state: present}
      <<: *thrice
    - name: a dependency that is asked for
      apt: {name: libjq1}
      <<: *thrice
    - name: a version
      apt: {name: toy=1.0}
      <<: *thrice
    - name: a version pattern
      apt: {name: "toy=1.5*"}
      <<: *thrice
    - name: a version that is met
      apt: {name: toy>=1.2}
      <<: *thrice
    - name: hold
      dpkg_selections: {name: toy, selection: hold}
      <<: *thrice
    - name: a held package
      apt: {name: toy, state: latest}
      ignore_errors: true
    - name: release
      dpkg_selections: {name: toy, selection: install}
      <<: *thrice
    - name: latest
      apt: {name: toy, state: latest}
      <<: *thrice
    - name: a virtual package that is provided
      apt: {name: plaything}
      ignore_errors: true
    - name: an older file
      apt: {deb: /srv/debs/toy_1.0.deb}
      ignore_errors: true
    - name: downgrade
      apt: {name: toy=1.0, allow_downgrade: true}
      <<: *thrice
    - name: a download
      apt: {deb: "http://127.0.0.1:8000/debs/toy_1.5.deb"}
      <<: *thrice
    - name: "prepare: a package file with no suffix"
      shell: dpkg --purge tree && cp /srv/apt/tree_*.deb /srv/download
    - name: a file with no suffix
      apt: {deb: /srv/download}
      <<: *thrice
    - name: only upgrade
      apt: {name: [toy, socat], only_upgrade: true, state: latest}
      <<: *thrice
    - name: upgrade everything
      apt: {upgrade: dist}
      <<: *thrice
    - name: remove
      apt: {name: toy, state: absent}
      <<: *thrice
    - name: purge
      apt: {name: "to?", state: absent, purge: true}
      <<: *thrice
    - name: remove through package
      package: {name: [jq, unknown], state: absent}
      <<: *thrice
    - name: start no service
      apt: {name: cron, policy_rc_d: 101}
      <<: *thrice
    - name: remove what is unused
      apt: {autoremove: true}
      <<: *thrice
    - name: an unknown package
      apt: {name: no.such}
      ignore_errors: true
    - name: an unknown version
      apt: {name: toy=9}
      ignore_errors: true
    - name: an unknown pattern
      apt: {name: "zzz*"}
      ignore_errors: true
    - name: an unknown selection
      dpkg_selections: {name: zzz, selection: hold}
      ignore_errors: true
    - name: "prepare: list the packages"
      package_facts:
    - name: "state: the list"
      debug: {msg: "{{ ['toy' in ansible_facts.packages, ansible_facts.packages.libjq1 | map('combine', {'version': ''})] }}"}
    - name: "state: marks and services"
      shell: |
        apt-mark showauto 'libjq*' 'libonig*'; systemctl is-active cron; ls /etc/toy.conf /usr/sbin/policy-rc.d 2>&1; true
