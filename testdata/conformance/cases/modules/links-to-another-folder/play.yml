# Through a link to a file in another folder: which file is written, where its backup goes, and which folder is managed.
- hosts: all
  gather_facts: false
  vars:
    near: "{{ playbook_dir }}/out/near"
    key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
  tasks:
    - ansible.posix.authorized_key: {user: "{{ lookup('pipe', 'id -un') }}", key: "{{ key }}", path: "{{ near }}/keys", follow: true}
    - lineinfile: {path: "{{ near }}/line", line: new, backup: true, mode: "0600"}
    - blockinfile: {path: "{{ near }}/block", block: new, backup: true, mode: "0600"}
    - replace: {path: "{{ near }}/replace", regexp: old, replace: newer, backup: true, mode: "0600"}
    - community.general.ini_file: {path: "{{ near }}/ini", section: a, option: b, value: c, backup: true, follow: true}
    - copy: {dest: "{{ near }}/copy", content: new, backup: true}
    - copy: {dest: "{{ near }}/copy-follow", content: new, backup: true, follow: true}
    - template: {dest: "{{ near }}/template", src: parts/a, backup: true, follow: true}
    - ansible.posix.sysctl: {sysctl_file: "{{ near }}/sysctl", name: toy.setting, value: 1, reload: false}
    - ansible.posix.mount: {fstab: "{{ near }}/fstab", path: /toy, src: none, fstype: tmpfs, state: present, backup: true}
    - cron: {cron_file: "{{ near }}/cron", name: job, job: x, user: root}
    - assemble: {dest: "{{ near }}/assemble", src: "{{ playbook_dir }}/parts", backup: true}
    - get_url: {dest: "{{ near }}/url", url: "file://{{ playbook_dir }}/parts/a", backup: true, force: true}
    - known_hosts: {path: "{{ near }}/known", name: one, key: "one {{ key }}"}
