# Accounts and hosts that are in no file under /etc, and not in DNS.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: prepare - a user and a group in systemd's database, and nss-myhostname
      shell: |
        set -e
        apt-get update; apt-get install -y acl libnss-systemd libnss-myhostname
        mkdir -p /etc/userdb /srv/dora; chown 4242:4242 /srv/dora; cd /etc/userdb
        echo '{"userName":"dora","uid":4242,"gid":4242,"homeDirectory":"/srv/dora","shell":"/bin/sh"}' > dora.user
        echo '{"groupName":"crew","gid":4242}' > crew.group
        ln -s dora.user 4242.user; ln -s crew.group 4242.group
        setsid python3 -m http.server 8123 -d /srv/dora </dev/null >/dev/null 2>&1 &
        ip route replace default via 10.77.0.11
    - {copy: {content: x, dest: ~dora/file, owner: dora, group: crew}, register: copied}
    - {stat: {path: /srv/dora/file}, register: file}
    - {user: {name: dora}, register: user}
    - {group: {name: crew}, register: group}
    - {setup: {gather_subset: ['!all', '!min', user]}, become_user: dora}
    - debug:
        msg: >-
          RESULT accounts {{ copied.owner }}:{{ copied.group }} {{ file.stat.pw_name }}:{{ file.stat.gr_name }}
          {{ user.changed }} {{ user.home }} {{ group.changed }} {{ ansible_facts.user_id }} {{ ansible_facts.user_dir }}
    - wait_for: {host: _gateway, port: 8123, timeout: 20}
    - {uri: {url: 'http://_gateway:8123/file', return_content: true}, register: page}
    - debug: {msg: "RESULT hosts {{ page.content }}"}
