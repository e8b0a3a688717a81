# pip, subversion and expect.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: tools, a wheel and a repository"
      shell: |
        set -e
        apt-get update && apt-get install -y python3-pip python3-venv virtualenv subversion python3-pexpect
        mkdir /srv/wheels && cd /tmp
        for v in 1.0 2.0; do
          mkdir toy-$v.dist-info
          printf 'Metadata-Version: 2.1\nName: toy\nVersion: %s\n' $v >toy-$v.dist-info/METADATA
          printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >toy-$v.dist-info/WHEEL
          touch toy-$v.dist-info/RECORD
          python3 -m zipfile -c /srv/wheels/toy-$v-py3-none-any.whl toy-$v.dist-info
        done
        printf '[global]\nno-index = true\nfind-links = /srv/wheels\n' >/etc/pip.conf
        echo toy==1.0 >/srv/requirements.txt
        svnadmin create /srv/svn
        for name in one two; do echo $name >$name; svn import -m add-$name $name file:///srv/svn/$name; done
    - name: a version in a new environment
      pip: {name: toy, version: "1.0", virtualenv: /srv/env, umask: "027"}
      <<: *thrice
    - name: a range
      pip: {name: "toy>1.0,<3", virtualenv: /srv/env}
      <<: *thrice
    - name: requirements
      pip: {requirements: requirements.txt, chdir: /srv, virtualenv: /srv/env}
      <<: *thrice
    - name: latest
      pip: {name: toy, state: latest, virtualenv: /srv/env}
      <<: *thrice
    - name: remove
      pip: {name: toy, state: absent, executable: /srv/env/bin/pip}
      <<: *thrice
    - name: the system's Python is guarded
      pip: {name: toy}
      ignore_errors: true
    - name: unless told otherwise
      pip: {name: toy, break_system_packages: true}
      <<: *thrice
    - name: "state: packages"
      shell: |
        pip freeze | grep toy; /srv/env/bin/pip freeze; stat -c %a /srv/env
    - name: check out
      subversion: {repo: "file:///srv/svn", dest: /srv/copy, revision: "1"}
      <<: *thrice
    - name: update
      subversion: {repo: "file:///srv/svn", dest: /srv/copy}
      <<: *thrice
    - name: "prepare: a local change"
      shell: |
        echo mine >/srv/copy/one
    - name: it is kept
      subversion: {repo: "file:///srv/svn", dest: /srv/copy}
      ignore_errors: true
    - name: unless forced
      subversion: {repo: "file:///srv/svn", dest: /srv/copy, force: true}
      ignore_errors: true
    - name: export
      subversion: {repo: "file:///srv/svn", dest: /srv/export, export: true}
      ignore_errors: true
    - name: only ask
      subversion: {repo: "file:///srv/svn", checkout: false, update: false}
      ignore_errors: true
    - name: a folder in the way
      subversion: {repo: "file:///srv/svn", dest: /srv/export}
      ignore_errors: true
    - name: "state: files"
      shell: |
        grep . /srv/copy/* /srv/export/*
    - name: "state: a dialogue"
      expect:
        command: bash -c 'read -p "Name? " a; read -p "Name? " b; read -p "Sure? " c; echo $a $b $c'
        responses: {"(?i)name\\? ": [ann, bob], "Sure\\? ": "yes"}
    - name: too few answers
      expect: {command: "bash -c 'read -p Name: a; read -p Name: b'", responses: {Name: [ann]}}
      ignore_errors: true
    - name: no answer
      expect: {command: cat, responses: {Name: ann}, timeout: 1}
      ignore_errors: true
    - name: a failure
      expect: {command: "false", responses: {}}
      ignore_errors: true
    - name: done already
      expect: {command: "false", responses: {}, creates: /srv}
      ignore_errors: true
