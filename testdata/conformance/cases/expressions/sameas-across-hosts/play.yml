# Alike facts of two hosts are equal, and are not the same.
- hosts: a
  gather_facts: false
  tasks:
    - debug: {msg: "{{ [hostvars.a.disk == hostvars.b.disk, hostvars.a.disk is sameas hostvars.b.disk] }}"}
    - debug: {msg: "{{ [disk is sameas disk, disk.parts is sameas(hostvars.b.disk.parts)] }}"}
    - debug: {msg: "{{ [groups.all | map('extract', hostvars, 'disk') | select('sameas', disk) | list | length] }}"}
    - debug: {msg: same}
      when: disk is sameas hostvars.b.disk
