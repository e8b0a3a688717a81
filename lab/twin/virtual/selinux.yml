# An enforcing SELinux policy: modes, booleans, and the labels of the files that modules write.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: enforce
      ansible.posix.selinux: {state: enforcing, policy: default}
      <<: *thrice
    - name: a policy that is not there
      ansible.posix.selinux: {state: enforcing, policy: nothing}
      ignore_errors: true
    - name: "prepare: facts"
      setup: {gather_subset: ["!all"]}
    - name: "state: facts"
      debug: {msg: "{{ [ansible_facts.selinux, ansible_facts.selinux_python_present] }}"}
    - name: a boolean for now
      ansible.posix.seboolean: {name: allow_execheap, state: true}
      <<: *thrice
    - name: a boolean for good
      ansible.posix.seboolean: {name: allow_execstack, state: true, persistent: true}
      <<: *thrice
    - name: a boolean that does not exist
      ansible.posix.seboolean: {name: nothing, state: true}
      ignore_errors: true
    - name: "prepare: files"
      shell: |
        set -e
        mkdir -p /srv/tree/inner && echo a >/srv/tree/inner/file && tar -C /srv -cf /tmp/tree.tar tree
        echo a >/etc/relabelled && chcon -t var_log_t /etc/relabelled
    - name: a new file takes the policy's label
      copy: {content: "a\n", dest: /etc/hosts.allow}
      <<: *thrice
    - name: a program
      copy: {content: "#!/bin/sh\n", dest: /usr/local/bin/tool, mode: "0755"}
    - name: a copy on the host
      copy: {src: /tmp/tree.tar, dest: /etc/tree.tar, remote_src: true}
      no_log: true
    - name: an edit keeps the label
      lineinfile: {path: /etc/relabelled, line: b}
    - name: so does a replacement
      copy: {content: "c\n", dest: /etc/relabelled}
    - name: a label that is asked for
      file: {path: /srv/tree, setype: var_log_t, recurse: true}
      <<: *thrice
    - name: the default label
      file: {path: /srv/tree/inner/file, setype: _default, seuser: _default}
      <<: *thrice
    - name: a label that does not exist
      file: {path: /srv/tree, setype: nothing_t}
      ignore_errors: true
    - name: new folders
      file: {path: /var/log/twin/deep, state: directory}
    - name: a link
      file: {src: /etc/hosts, dest: /etc/hosts.link, state: link}
    - name: a file that an edit makes
      lineinfile: {path: /etc/sudoers.d/made, line: "# none", create: true, mode: "0440"}
    - name: an archive
      unarchive: {src: /tmp/tree.tar, dest: /opt, remote_src: true}
    - name: a user
      user: {name: twin, uid: 2000}
    - name: a key
      ansible.posix.authorized_key: {user: twin, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl}
    - name: a setting
      ansible.posix.sysctl: {name: vm.swappiness, value: 7, sysctl_file: /etc/sysctl.d/twin.conf}
    - name: "state: labels"
      shell: |
        ls -dZ /etc/hosts.allow /usr/local/bin/tool /etc/tree.tar /etc/relabelled /etc/hosts.link /etc/sudoers.d/made \
          /etc/sysctl.d/twin.conf /etc/selinux/config
        find /srv/tree /opt/tree /var/log/twin /home/twin/.ssh -printf '%Z %p\n' | sort -k2
        getsebool allow_execheap allow_execstack
    - name: permit
      ansible.posix.selinux: {state: permissive, policy: default}
      <<: *thrice
    - name: disable
      ansible.posix.selinux: {state: disabled}
      <<: *thrice
    - name: "state: mode"
      shell: getenforce; grep ^SELINUX /etc/selinux/config
