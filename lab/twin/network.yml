# get_url, uri, git, known_hosts and script, against servers on the host itself.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: a web server and a repository"
      shell: |
        set -e
        apt-get update && apt-get install -y git
        useradd --uid 1500 ann
        mkdir /srv/www && cd /srv/www && echo one >file
        systemd-run python3 -m http.server --bind 127.0.0.1 --directory /srv/www 8000
        export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
        git config --global user.name ann && git config --global user.email ann@example.org
        git init -b main /srv/origin && cd /srv/origin
        for v in 1 2; do echo $v >version; git add .; git commit -m $v; git tag v$v; done
    - name: "prepare: the server answers"
      wait_for: {port: 8000}
    - name: download
      get_url:
        url: http://127.0.0.1:8000/file
        dest: /srv/download
        checksum: sha1:c7059bb19433cc3cabaa6236c83d56668a843dd2
        owner: ann
        mode: "0640"
      loop: [real, again]
      ignore_errors: true
    - name: "prepare: save a reply"
      uri: {url: "http://127.0.0.1:8000/file", dest: /srv/reply, creates: /srv/reply, mode: "0600"}
      register: saved
      <<: *thrice
    - name: clone a tag
      git: {repo: /srv/origin, dest: /srv/clone, version: v1}
      <<: *thrice
    - name: move to a branch
      git: {repo: /srv/origin, dest: /srv/clone, version: main}
      <<: *thrice
    - name: "prepare: a local change"
      shell: |
        echo mine >/srv/clone/version
    - name: it is kept
      git: {repo: /srv/origin, dest: /srv/clone, version: main}
      ignore_errors: true
    - name: unless forced
      git: {repo: /srv/origin, dest: /srv/clone, version: main, force: true}
      ignore_errors: true
    - name: a host's key
      known_hosts:
        path: /srv/known_hosts
        name: example.org
        key: example.org ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
      <<: *thrice
    - name: "prepare: a script"
      script: {cmd: files/note.sh ran, creates: /srv/noted}
      register: ran
      <<: *thrice
    - name: "state: what changed"
      debug: {msg: "{{ (saved.results + ran.results) | map(attribute='changed') | join(' ') }}"}
    - name: "state: files"
      shell: |
        cd /srv; stat -c '%n %a %U' download reply known_hosts; tail download reply known_hosts noted clone/version
    - name: forget the key
      known_hosts: {path: /srv/known_hosts, name: example.org, state: absent}
      <<: *thrice
