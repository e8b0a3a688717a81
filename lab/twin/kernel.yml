# hostname, sysctl, mount and iptables.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: tools"
      shell: |
        apt-get update && apt-get install -y iptables
    - name: rename the host
      hostname: {name: twin.example.org}
      <<: *thrice
    - name: "state: names"
      shell: |
        cat /etc/hostname; hostname
    - name: keep the name
      hostname: {name: node1}
      <<: *thrice
    - name: set and load
      ansible.posix.sysctl: {name: net.ipv4.ip_forward, value: true, sysctl_file: /etc/sysctl.d/twin.conf}
      <<: *thrice
    - name: set without loading
      ansible.posix.sysctl: {name: net.ipv4.ip_local_port_range, value: 2000 60000, sysctl_set: true, reload: false, sysctl_file: /etc/sysctl.d/twin.conf}
      <<: *thrice
    - name: "prepare: the kernel drifts"
      shell: |
        sysctl -w net.ipv4.ip_forward=0
    - name: load again
      ansible.posix.sysctl: {name: net.ipv4.ip_forward, value: 1, sysctl_file: /etc/sysctl.d/twin.conf}
      <<: *thrice
    - name: an unknown key
      ansible.posix.sysctl: {name: net.nothing, value: 1, sysctl_file: /etc/sysctl.d/bad.conf}
      ignore_errors: true
    - name: an unknown key, overlooked
      ansible.posix.sysctl: {name: net.nothing, value: 1, ignoreerrors: true, sysctl_file: /etc/sysctl.d/bad.conf}
      <<: *thrice
    - name: remove a key
      ansible.posix.sysctl: {name: net.nothing, state: absent, sysctl_file: /etc/sysctl.d/bad.conf}
      <<: *thrice
    - name: "state: settings"
      shell: |
        cat /etc/sysctl.d/twin.conf /etc/sysctl.d/bad.conf; sysctl net.ipv4.ip_forward net.ipv4.ip_local_port_range
    - name: mount
      ansible.posix.mount: {path: /mnt/a/b, src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted}
      <<: *thrice
    - name: new options
      ansible.posix.mount: {path: /mnt/a/b, src: tmpfs, fstype: tmpfs, opts: size=2m, state: mounted}
      <<: *thrice
    - name: bind
      ansible.posix.mount: {path: /mnt/bound, src: /usr/share, fstype: none, opts: bind, boot: false, state: mounted}
      <<: *thrice
    - name: remount
      ansible.posix.mount: {path: /mnt/a/b, opts: noexec, state: remounted}
      <<: *thrice
    - name: for now only
      ansible.posix.mount: {path: /mnt/now, src: tmpfs, fstype: tmpfs, state: ephemeral}
      <<: *thrice
    - name: another source
      ansible.posix.mount: {path: /mnt/now, src: other, fstype: tmpfs, state: ephemeral}
      ignore_errors: true
    - name: a mount that fails
      ansible.posix.mount: {path: /mnt/bad/x, src: /dev/nothing, fstype: ext4, state: mounted}
      ignore_errors: true
    - name: "state: mounts"
      shell: |
        cat /etc/fstab; grep ' /mnt/[an]' /proc/mounts; ls /mnt
    - name: unmount
      ansible.posix.mount: {path: /mnt/bound, state: unmounted}
      <<: *thrice
    - name: remove
      ansible.posix.mount: {path: /mnt/a/b, state: absent}
      <<: *thrice
    - name: "state: mounts left"
      shell: |
        cat /etc/fstab; grep -c ' /mnt/' /proc/mounts; ls /mnt/a
    - name: a chain
      iptables: {chain: TWIN, chain_management: true}
      <<: *thrice
    - name: a rule
      iptables: {chain: TWIN, protocol: tcp, source: "!10.1.0.0/16", destination_port: 80, ctstate: [NEW], syn: match, jump: ACCEPT, comment: web server}
      <<: *thrice
    - name: insert
      iptables: {chain: TWIN, action: insert, rule_num: 1, protocol: udp, destination_ports: [53, "60:70"], jump: DROP}
      <<: *thrice
    - name: translate
      iptables: {table: nat, chain: PREROUTING, protocol: tcp, in_interface: eth9, jump: DNAT, to_destination: "10.2.0.1:80"}
      <<: *thrice
    - name: both versions
      iptables: {chain: FORWARD, ip_version: both, out_interface: eth9, jump: DROP}
      <<: *thrice
    - name: a policy
      iptables: {chain: FORWARD, policy: DROP}
      <<: *thrice
    - name: an unknown chain
      iptables: {chain: NOWHERE, jump: DROP}
      ignore_errors: true
    - name: "state: rules"
      shell: |
        iptables -S; iptables -t nat -S; ip6tables -S
    - name: remove a rule
      iptables: {chain: TWIN, protocol: udp, destination_ports: [53, "60:70"], jump: DROP, state: absent}
      <<: *thrice
    - name: flush
      iptables: {chain: TWIN, flush: true}
      <<: *thrice
    - name: remove the chain
      iptables: {chain: TWIN, chain_management: true, state: absent}
      <<: *thrice
    - name: "state: rules left"
      shell: |
        iptables -S
