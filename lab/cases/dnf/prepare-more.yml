# More toy packages, an advisory, and a repository that is off.
- shell: |
    set -e
    build() { printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%b\n%%description\nd\n%%files\n' "$1" "$2" "$3" >/tmp/toy.spec
      rpmbuild -bb --define "_rpmdir ${4:-/srv/rpms}" /tmp/toy.spec; }
    build lib 2; build lib-2 1.0; build eq 3.0; build weak 1.0 'Recommends: ga'; build toy 3.0 '' /srv/off
    createrepo_c -g /srv/comps.xml /srv/rpms; createrepo_c /srv/off
    cat >/srv/updateinfo.xml <<X
    <updates><update from="a" status="stable" type="security" version="1"><id>S-1</id><title>t</title><pkglist><collection>
    <package name="pin" version="1.5" release="1" epoch="0" arch="noarch"><filename>pin-1.5-1.noarch.rpm</filename></package>
    </collection></pkglist></update></updates>
    X
    modifyrepo_c /srv/updateinfo.xml /srv/rpms/repodata
    printf '[off]\nname=off\nbaseurl=file:///srv/off\nenabled=0\n' >/etc/yum.repos.d/off.repo
    printf '[main]\nbest=True\ngpgcheck=0\ninstall_weak_deps=False\n' >/etc/dnf/dnf.conf # Red Hat sets best
    dnf clean all
