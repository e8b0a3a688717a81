- name: A chroot is searched and unmounted in the middle of a run
  hosts: box
  gather_facts: false
  vars:
    root: "{{ hostvars.box.ansible_host }}"
  tasks:
    - reboot:
      register: refused
      failed_when: "'could reboot the control node' not in refused.msg"
    - ping:
    - command: find {{ root }} -xdev -name '*gplay*'
      delegate_to: localhost
      register: left
      failed_when: left.stdout != ''
    - command: umount --recursive {{ root }}
      delegate_to: localhost
