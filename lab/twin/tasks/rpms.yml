# Signed RPM packages in /srv/rpms, and their key in /srv/key.asc.
- name: "prepare: a repository"
  shell: |
    set -e
    apt-get update && apt-get install -y {{ tool }} rpm createrepo-c gnupg
    echo '%_dbpath /var/lib/rpm' >/root/.rpmmacros # Debian puts it in the home
    gpg --batch --passphrase '' --quick-generate-key twin@example.org rsa2048
    gpg --armor --export >/srv/key.asc
    build() { # NAME VERSION [TAG]
      printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%s\n%%description\nd\n%%files\n' "$1" "$2" "$3" >/tmp/toy.spec
      rpmbuild -bb --define '_rpmdir /srv/rpms' /tmp/toy.spec
    }
    build toy 1.0; build toy 1.5; build toy 2.0
    build base 1.0 'Provides: foundation'
    build tower 1.0 'Requires: base'
    build a-package-with-a-name-that-is-longer-than-its-column-in-the-table 1.0 'Epoch: 3'
    build orphan 1.0 'Requires: nothing'
    rpmsign --define '_gpg_name twin@example.org' --define '__gpg /usr/bin/gpg' --addsign /srv/rpms/noarch/*.rpm
    build unsigned 1.0
    createrepo_c /srv/rpms
