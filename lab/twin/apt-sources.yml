# apt_repository, deb822_repository, apt_key and debconf.
- hosts: all
  become: true
  gather_facts: false
  vars:
    fingerprint: 20C3EE8134D03FEC1E2D149BD44F3003E8A27183
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: tools"
      shell: |
        systemd-run python3 -m http.server --bind 127.0.0.1 --directory /srv 8000
        apt-get update && apt-get install -y python3-apt python3-debian gnupg dirmngr socat debconf-utils
        mkdir /srv/empty && touch /srv/empty/Packages && rm /etc/apt/trusted.gpg.d/*
        echo '# deb-src [trusted=yes] file:/srv/apt ./' >/etc/apt/sources.list.d/off.list
    - name: "prepare: a key"
      copy: {src: ../../modules/internal/packages/testdata/key.asc, dest: /srv/key.asc}
    - name: add a source
      apt_repository: {repo: "deb [trusted=yes]  file:///srv/empty ./"}
      <<: *thrice
    - name: into a named file
      apt_repository: {repo: "deb http://me@mirror.example/debian stable main", filename: named, mode: "0600", update_cache: false}
      <<: *thrice
    - name: enable a source
      apt_repository: {repo: "deb-src [trusted=yes] file:/srv/apt ./", update_cache: false}
      <<: *thrice
    - name: "state: sources"
      shell: |
        cd /etc/apt/sources.list.d; grep . *; stat -c '%n %a' *
    - name: remove a source
      apt_repository: {repo: "deb http://me@mirror.example/debian stable main", state: absent, update_cache: false}
      <<: *thrice
    - name: remove another
      apt_repository: {repo: "deb-src [trusted=yes] file:/srv/apt ./", state: absent}
      <<: *thrice
    - name: a source that fails
      apt_repository: {repo: "deb file:///srv/nothing ./", update_cache_retries: 1, update_cache_retry_max_delay: 0}
      ignore_errors: true
    - name: not a source
      apt_repository: {repo: nonsense}
      ignore_errors: true
    - name: deb822
      deb822_repository: {name: My_Toys 2.0, uris: "file:/srv/empty", suites: ./, types: [deb, deb-src], trusted: true, by_hash: false, signed_by: "http://127.0.0.1:8000/key.asc"}
      <<: *thrice
    - name: deb822 with the key inside
      deb822_repository: {name: inline, uris: "file:/x", suites: a, components: [b, c], enabled: false, signed_by: "{{ lookup('file', '../../modules/internal/packages/testdata/key.asc') }}"}
      <<: *thrice
    - name: remove deb822
      deb822_repository: {name: My_Toys 2.0, state: absent}
      <<: *thrice
    - name: "state: sources left"
      shell: |
        ls /etc/apt/sources.list.d /etc/apt/keyrings
    - name: trust a key
      apt_key: {file: /srv/key.asc}
      <<: *thrice
    - name: into a keyring
      apt_key: {url: "http://127.0.0.1:8000/key.asc", keyring: /etc/apt/keyrings/own.gpg}
      <<: *thrice
    - name: distrust it
      apt_key: {file: /srv/key.asc, state: absent}
      <<: *thrice
    - name: "prepare: a key server and a Launchpad, on loopback"
      shell: |
        set -e
        mkdir -p /srv/pks '/srv/1.0/~toys/+archive' && cp /srv/key.asc /srv/pks/lookup
        echo '{"signing_key_fingerprint": "{{ fingerprint }}"}' >'/srv/1.0/~toys/+archive/ppa'
        echo 127.0.0.1 api.launchpad.net keyserver.ubuntu.com >>/etc/hosts
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab -keyout /root/tls.pem -out /root/tls.crt \
          -addext subjectAltName=DNS:api.launchpad.net,DNS:keyserver.ubuntu.com
        tee -a /root/tls.pem </root/tls.crt >>/etc/ssl/certs/ca-certificates.crt
        ln -s /root/tls.crt /etc/ssl/certs/$(openssl x509 -hash -noout -in /root/tls.crt).0
        systemd-run socat OPENSSL-LISTEN:443,bind=127.0.0.1,fork,verify=0,cert=/root/tls.pem TCP:127.0.0.1:8000
        systemd-run socat TCP-LISTEN:80,bind=127.0.0.1,fork TCP:127.0.0.1:8000
    - name: from a key server
      apt_key: {id: "{{ fingerprint }}", keyserver: "hkp://127.0.0.1:8000"}
      <<: *thrice
    - name: distrust it by its ID
      apt_key: {id: "{{ fingerprint }}", state: absent}
    - name: a PPA
      apt_repository: {repo: "ppa:toys", codename: noble, update_cache: false}
      <<: *thrice
    - name: "state: its source and its key"
      shell: |
        grep . /etc/apt/sources.list.d/ppa*; apt-key finger 2>/dev/null | grep -A1 ^pub
    - name: a PPA that does not exist
      apt_repository: {repo: "ppa:toys/nothing", codename: noble, update_cache: false}
      ignore_errors: true
    - name: remove the PPA
      apt_repository: {repo: "ppa:toys/ppa", codename: noble, state: absent, update_cache: false}
      <<: *thrice
    - name: a bad ID
      apt_key: {id: xyz}
      ignore_errors: true
    - name: answer
      debconf: {name: toy, question: toy/on, vtype: boolean, value: true}
      <<: *thrice
    - name: choose several
      debconf: {name: toy, question: toy/colours, vtype: multiselect, value: [red, blue]}
      <<: *thrice
    - name: choose more
      debconf: {name: toy, question: toy/colours, vtype: multiselect, value: [red, green, blue]}
      <<: *thrice
    - name: a password
      debconf: {name: toy, question: toy/secret, vtype: password, value: sesame}
      ignore_errors: true
      no_log: true
    - name: the same password
      debconf: {name: toy, question: toy/secret, vtype: password, value: sesame}
      ignore_errors: true
      no_log: true
    - name: "state: answers"
      shell: |
        debconf-get-selections | grep ^toy
