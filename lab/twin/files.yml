# The modules that write files, with owners and ACLs that only root can give.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: tools and an account"
      shell: |
        set -e
        apt-get update && apt-get install -y acl rsync
        useradd --uid 1500 ann
        mkdir /srv/parts /srv/unpacked && echo one >/srv/parts/1 && echo two >/srv/parts/2
    - name: a folder
      file: {path: /srv/twin/deep, state: directory, owner: ann, group: ann, mode: "2750"}
      <<: *thrice
    - name: text
      copy: {dest: /srv/twin/text, content: "a = 1\nb = 2\n", owner: ann, mode: "0640"}
      <<: *thrice
    - name: a copy on the host
      copy: {src: /srv/twin/text, dest: /srv/twin/deep/copy, remote_src: true, mode: preserve}
      <<: *thrice
    - name: a link
      file: {path: /srv/twin/link, src: text, state: link}
      <<: *thrice
    - name: a template
      template: {src: files/motd.j2, dest: /srv/twin/motd, group: ann, mode: "u=rw,g=r,o="}
      <<: *thrice
    - name: a line
      lineinfile: {path: /srv/twin/text, regexp: "^a =", line: a = 3}
      <<: *thrice
    - name: a block
      blockinfile: {path: /srv/twin/text, block: c = 4, insertafter: "^a"}
      <<: *thrice
    - name: a replacement
      replace: {path: /srv/twin/text, regexp: '^b = (\d)$', replace: 'b = [\1]'}
      <<: *thrice
    - name: a setting
      community.general.ini_file: {path: /srv/twin/ini, section: main, option: level, value: "9", owner: ann, mode: "0600"}
      <<: *thrice
    - name: fragments
      assemble: {src: /srv/parts, dest: /srv/twin/whole, owner: ann, mode: "0644"}
      <<: *thrice
    - name: an ACL
      ansible.posix.acl: {path: /srv/twin/motd, etype: user, entity: ann, permissions: rw, state: present}
      <<: *thrice
    - name: "prepare: pack"
      community.general.archive: {path: /srv/parts, dest: /srv/parts.tgz}
      register: packed
      <<: *thrice
    - name: unpack
      unarchive: {src: /srv/parts.tgz, dest: /srv/unpacked, remote_src: true, owner: ann, group: ann}
      <<: *thrice
    - name: "prepare: mirror"
      ansible.posix.synchronize: {src: /srv/parts/, dest: /srv/twin/mirror}
      delegate_to: "{{ inventory_hostname }}"
      register: mirrored
      <<: *thrice
    - name: "prepare: a temporary folder"
      tempfile: {path: /srv, prefix: scratch, state: directory}
    - name: "state: what changed"
      debug: {msg: "{{ (packed.results + mirrored.results) | map(attribute='changed') | join(' ') }}"}
    - name: "state: files"
      shell: |
        cd /srv; find twin unpacked -printf '%p %y %m %u %g\n' | sort; stat -c '%a %U' scratch*
        tail twin/text twin/motd twin/ini twin/whole twin/deep/copy; getfacl twin/motd
    - name: remove it all
      file: {path: /srv/twin, state: absent}
      <<: *thrice
