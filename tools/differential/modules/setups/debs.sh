# Toy Debian packages in /srv/debs, as apt's only source.

build_deb() { # NAME VERSION [FIELD]
  mkdir -p "$1-$2"/{DEBIAN,etc}
  printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: lab\nDescription: toy\n%b' "$1" "$2" "${3:+$3\n}" >"$1-$2/DEBIAN/control"
  echo "$2" >"$1-$2/etc/$1.toy"
  echo "/etc/$1.toy" >"$1-$2/DEBIAN/conffiles"
  dpkg-deb -Znone --build "$1-$2" "$1-$2.deb"
  { cat "$1-$2/DEBIAN/control"; printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$1-$2.deb" "$(wc -c <"$1-$2.deb")" "$(sha256sum <"$1-$2.deb" | cut -c-64)"; } >>Packages
}

[ -e /srv/debs/Release ] || (
  mkdir -p /srv/debs && cd /srv/debs
  for version in 1.0 1.5 2.0; do build_deb toy $version; done
  build_deb toy-base 1.0 'Provides: toy-foundation'
  build_deb toy-extra 1.0
  build_deb toy-tower 1.0 'Depends: toy-base\nRecommends: toy-extra'
  build_deb toy-rival 1.0 'Conflicts: toy'
  build_deb toy-orphan 1.0 'Depends: nothing'
  build_deb build-essential 1.0
  printf 'Package: toy\nBinary: toy\nVersion: 2.0\nArchitecture: all\nBuild-Depends: toy-base\n' >Sources
  { printf 'Suite: toys\nDate: %s\nSHA256:\n' "$(date -Ru)"; for index in Packages Sources; do echo " $(sha256sum <$index | cut -c-64) $(wc -c <$index) $index"; done; } >Release
)
serve_srv
printf '%s [trusted=yes] file:/srv/debs ./\n' deb deb-src >../sources.list
mount --bind ../sources.list /etc/apt/sources.list
mount --bind /dev/null /etc/apt/apt.conf.d/70debconf
# apt's cache would miss a change that keeps the database's size and comes within the second.
echo 'Dir::Cache { pkgcache ""; srcpkgcache ""; };' >../apt.conf
mount --bind ../apt.conf /etc/apt/apt.conf.d/90lab
blank /etc/apt/sources.list.d /var/lib/apt /var/cache/apt /var/log/apt
apt-get update

# The database holds dpkg and apt alone, with no dependencies, so that both start quickly.
dpkg -s dpkg apt | grep -E '^(Package|Status|Version|Architecture|Maintainer|Description|$)' >../status
blank /var/lib/dpkg
mkdir /var/lib/dpkg/{info,updates}
touch /var/lib/dpkg/info/{dpkg,apt}.list
