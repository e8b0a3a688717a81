# A set-up is sourced as root on a lab host, in a mount namespace of its own, before each batch of scenarios.

need() {
  rm -f /etc/apt/sources.list.d/* # an earlier module's last scenario may have left one that apt cannot read
  dpkg -s "$@" || DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@"
}

# blank FOLDER... makes folders empty and quick for the length of the case.
blank() { for folder; do mkdir -p "$folder"; mount -t tmpfs -o mode=755 tmpfs "$folder"; done; }

# serve NAME PORT COMMAND... starts a server on loopback, which lasts as long as the host.
serve() {
  systemctl is-active "$1" || systemd-run --unit "$1" "${@:3}"
  timeout 120 bash -c "until : </dev/tcp/127.0.0.1/$2; do sleep 0.2; done" 2>/dev/null
}

serve_srv() { serve web 8000 python3 -m http.server --bind 127.0.0.1 --directory /srv 8000; }

# stub NAME makes a program of its input, for the length of the case.
stub() {
  mkdir -p ../stubs
  { echo '#!/bin/sh'; cat; } >"../stubs/$1"
  chmod +x "../stubs/$1"
  PATH=$HOME/stubs:$PATH
}

