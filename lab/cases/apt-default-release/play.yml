# Beside default_release, a version is found only if that release has no newer one.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Publish a release with two versions
      shell: |
        set -e
        apt-get update; apt-get install -y python3-apt
        mkdir -p /srv/debs/p/DEBIAN; cd /srv/debs
        for version in 1.0 2.0; do
          printf "Package: toy\nVersion: $version\nArchitecture: all\nMaintainer: x <x@y>\nDescription: d\n" >p/DEBIAN/control
          dpkg-deb -b p toy.$version
          { cat p/DEBIAN/control; printf 'Filename: ./%s\nSize: %s\n\n' toy.$version $(stat -c%s toy.$version); } >>Packages
        done
        printf 'Suite: toys\nDate: %s\nSHA256:\n %s %s Packages\n' "$(date -Ru)" $(sha256sum <Packages | cut -c-64) $(stat -c%s Packages) >Release
        echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list.d/toys.list; apt-get update
    - apt: {name: "{{ item }}", default_release: toys}
      loop: [toy=1.0, toy=1.*, toy=2.0, toy=*]
      check_mode: true
      register: r
      ignore_errors: true
    - debug: {msg: "RESULT {{ item.item }}: failed={{ item is failed }} changed={{ item is changed }}"}
      loop: "{{ r.results }}"
      loop_control: {label: "{{ item.item }}"}
