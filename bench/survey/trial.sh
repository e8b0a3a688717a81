# Sourced before each trial, as root on the lab host, in a mount namespace of its own.

# What a contender does to the system is gone with the namespace, so each starts from the same state.
for folder in /etc /home /usr /var/{cache,lib,log,spool}; do
  layer=$HOME/layers$folder
  mkdir -p "$layer"/{upper,work}
  mount -t overlay overlay -o "volatile,userxattr,lowerdir=$folder,upperdir=$layer/upper,workdir=$layer/work" "$folder"
done
mkdir "$TMPDIR"
export OUT=$HOME/out
: >"$OUT"

# each TEXT [COUNT] prints the text $N times, with & counting from 1. It is sed's replacement, so \n ends a line.
each() { seq "${2:-$N}" | sed "s%.*%$1%"; }

# lines prints $N lines of settings, of about 50 bytes each.
lines() { seq "$N" | awk '{ print "option_" $1 " = http://node" $1 ".example.com/path" }'; }

# files FOLDER makes $N files of 1 kB, a hundred to a folder.
files() {
  each "$1/d&" $(((N + 99) / 100)) | xargs mkdir -p
  seq "$N" | awk -v top="$1" '{ name = top "/d" int(($1 + 99) / 100) "/f" $1 ".txt"; printf "%1000d\n", $1 >name; close(name) }'
}

# megabytes prints $N megabytes that do not compress, and are the same each time.
megabytes() { head -c "${N}M" /dev/zero | openssl enc -aes-128-ctr -K "$(printf %032d 0)" -iv "$(printf %032d 0)"; }

# records writes data.json: $N words, and $N mappings made from them.
records() {
  seq "$N" | awk '{ printf "{\"name\": \"node%d\", \"id\": %d, \"zone\": \"z%d\", \"tags\": [\"a\", \"b%d\"]}\n", $1, $1, $1 % 7, $1 }' |
    jq -cs '{records: ., words: map(.name)}' >data.json
}

# digest FOLDER sums up the names and content of the files below a folder.
digest() { (cd "$1" && find . -name .git -prune -o -name .svn -prune -o -type f -print0 | sort -z | xargs -0r cksum | cksum); }

# shown prints the value of the row's "show".
shown() { grep -ao 'shown=[^"]*' "$OUT" | tail -n 1; }

# once NAME COMMAND... runs a command in the folder /srv/NAME, unless an earlier trial has.
once() { [ -d "/srv/$1" ] || (mkdir -p "/srv/$1" && cd "/srv/$1" && "${@:2}"); }

# toy_debs and toy_rpms offer the packages toy1 to toy100, after the set-up of that kind.
toy_debs() {
  build() { for i in $(seq 100); do build_deb "toy$i" 1.0; done; }
  once more-debs build
  cp ~/status /var/lib/dpkg/status
  echo 'deb [trusted=yes] file:/srv/more-debs ./' >/etc/apt/sources.list
  apt-get update
}

toy_rpms() {
  build() {
    printf 'Name: toys\nVersion: 1\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%%description\nd\n' >toys.spec
    each '\%package -n toy&\nSummary: s\n\%description -n toy&\nd\n\%files -n toy&' 100 >>toys.spec
    rpmbuild -bb --define "_rpmdir $PWD" toys.spec
    createrepo_c .
  }
  once more-rpms build
  sed -i s/rpms/more-rpms/ /etc/{yum.,zypp/}repos.d/toys.repo
}

installed_debs() {
  each 'Package: toy&\nStatus: install ok installed\nVersion: 1\nArchitecture: all\nMaintainer: lab\nDescription: toy\n' >>/var/lib/dpkg/status
}

# padded_key writes key.asc: a signing key, and $N kB of text after it.
padded_key() { { cat /srv/key.asc; seq -f %1000g "$N"; } >key.asc; }

# toy_units gives systemd the stopped services toy1 to toy$N, and no other toys.
toy_units() {
  systemctl stop 'toy*'
  rm -f /run/systemd/system/toy*
  for i in $(seq "$N"); do printf '[Service]\nExecStart=/bin/sleep 999\n' >"/run/systemd/system/toy$i.service"; done
  systemctl daemon-reload
}

# toy_play [COUNT] writes site.yml, whose $N tasks each write a file.
toy_play() {
  printf -- '- hosts: all\n  gather_facts: false\n  tasks:\n' >site.yml
  each '    - {name: write &, copy: {content: "{{ & * 2 }}", dest: "{{ playbook_dir }}/made.&"}}' "${1:-$N}" >>site.yml
}
