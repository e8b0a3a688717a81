# Three package managers, and a table of mounts that lasts for the case.

need rpm python3-rpm pacman-package-manager
echo '%_dbpath /var/lib/rpm' >~/.rpmmacros # Debian puts it in the home
blank /var/lib/{rpm,pacman} /etc/ansible/facts.d /mnt
touch ../fstab
mount --bind ../fstab /etc/fstab
if [ ! -e /srv/toy.rpm ]; then
  printf 'Name: toy\nVersion: 1.0\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%%description\nd\n%%files\n' >../toy.spec
  rpmbuild -bb --define '_rpmdir /srv' --define '_build_name_fmt toy.rpm' ../toy.spec
  for provides in '' "$(printf 'provides = %s\n' game=1.0 libtoy.so=1-64 $(seq -f a-long-name-that-wraps-%g 5))"; do
    printf 'pkgname = toy%s\npkgver = 2:1.0-1\npkgdesc = A toy: small\narch = any\n%s\n' "${provides:+-set}" "$provides" >../.PKGINFO
    tar -C .. -cf "/srv/toy${provides:+-set}.pkg.tar" .PKGINFO
  done
fi
