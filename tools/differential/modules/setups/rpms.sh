# Toy RPM packages in /srv/rpms, as the only source of dnf and zypper.

need dnf zypper rpm createrepo-c gnupg
echo '%_dbpath /var/lib/rpm' >~/.rpmmacros # Debian puts it in the home

build_rpm() { # NAME VERSION [TAG]
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%b\n%%description\nd\n%%files\n' "$1" "$2" "$3" >../toy.spec
  rpmbuild -bb --define '_rpmdir /srv/rpms' --define '_build_name_fmt %%{name}-%%{version}.rpm' ../toy.spec
}

if [ ! -d /srv/rpms/repodata ]; then
  for version in 1.0 1.5 2.0; do build_rpm toy $version; done
  build_rpm toy-base 1.0 'Provides: toy-foundation\nEpoch: 3'
  build_rpm toy-extra 1.0
  build_rpm toy-tower 1.0 'Requires: toy-base\nRecommends: toy-extra'
  build_rpm toy-rival 1.0 'Conflicts: toy'
  build_rpm toy-orphan 1.0 'Requires: nothing'
  createrepo_c /srv/rpms
fi
serve_srv
blank /var/lib/{rpm,dnf,zypp} /var/cache/{dnf,zypp} /etc/{yum.repos.d,zypp/repos.d,dnf/vars}
printf '[toys]\nname=Toys\nbaseurl=file:///srv/rpms\ngpgcheck=0\n' | tee /etc/yum.repos.d/toys.repo /etc/zypp/repos.d/toys.repo
echo 9 >/etc/dnf/vars/releasever
