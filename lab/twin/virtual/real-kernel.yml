# Kernel modules, machine-wide settings, block devices, swap and the clock, and what a reboot keeps of them.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: load a module
      community.general.modprobe: {name: br_netfilter}
      <<: *thrice
    - name: with parameters, and at boot
      community.general.modprobe: {name: dummy, params: numdummies=2, persistent: present}
      <<: *thrice
    - name: a name with a dash
      community.general.modprobe: {name: ip-vs-rr}
      loop: [real, again]
    - name: one that is built in
      community.general.modprobe: {name: ext4}
    - name: one that does not exist
      community.general.modprobe: {name: nothing}
      ignore_errors: true
    - name: one that is in use
      community.general.modprobe: {name: bridge, state: absent}
      ignore_errors: true
    - name: a setting that the module brought
      ansible.posix.sysctl: {name: net.bridge.bridge-nf-call-iptables, value: 0, sysctl_file: /etc/sysctl.d/bridge.conf}
      <<: *thrice
    - name: unload
      community.general.modprobe: {name: br_netfilter, state: absent}
      <<: *thrice
    - name: a machine-wide setting
      ansible.posix.sysctl: {name: vm.swappiness, value: 7, sysctl_set: true}
      <<: *thrice
    - name: a value that the kernel refuses
      ansible.posix.sysctl: {name: vm.overcommit_memory, value: 9, sysctl_set: true, sysctl_file: /etc/sysctl.d/bad.conf}
      ignore_errors: true
    - name: "prepare: a disk and a swap file"
      shell: |
        set -e
        truncate -s 32M /srv/disk && mkfs.ext4 -q /srv/disk
        dd if=/dev/zero of=/srv/swap bs=1M count=32 && chmod 600 /srv/swap && mkswap /srv/swap
    - name: mount a disk
      ansible.posix.mount: {path: /srv/my data, src: /srv/disk, fstype: ext4, opts: "loop,noatime", state: mounted}
      <<: *thrice
    - name: swap at boot
      ansible.posix.mount: {path: none, src: /srv/swap, fstype: swap, opts: sw, state: present}
      <<: *thrice
    - name: a time zone and the clock
      community.general.timezone: {name: Asia/Tokyo, hwclock: local}
      <<: *thrice
    - name: reboot
      reboot:
    - &kept
      name: "state: what is in force"
      shell: |
        lsmod | grep -oE '^(dummy|br_netfilter|ip_vs_rr)'; ip -o link | grep -o 'dummy[0-9]'
        cat /etc/modules-load.d/dummy.conf /etc/modprobe.d/dummy.conf /etc/fstab; ls /etc/sysctl.d
        sysctl vm.swappiness vm.overcommit_memory; grep /srv /proc/mounts; swapon --show=NAME --noheadings
        timedatectl show -p Timezone -p LocalRTC
    - name: "prepare: facts"
      setup: {gather_subset: ["!all", hardware, virtual]}
    - name: "state: facts"
      debug:
        msg:
          - "{{ ansible_facts.swaptotal_mb }}"
          - "{{ ansible_facts.mounts | map(attribute='mount') | sort }}"
          - "{{ ansible_facts.devices.vda | dict2items | selectattr('key', 'in', ['size', 'sectors', 'virtual', 'rotational']) | items2dict }}"
          - "{{ ansible_facts.virtualization_type }} {{ ansible_facts.virtualization_role }} {{ ansible_facts.system_vendor }}"
          - "{{ ansible_facts.cmdline }}"
    - name: no swap at boot
      ansible.posix.mount: {name: none, fstype: swap, state: absent}
      <<: *thrice
    - name: not at boot
      community.general.modprobe: {name: dummy, state: absent, persistent: absent}
      <<: *thrice
    - name: the clock alone
      community.general.timezone: {hwclock: UTC}
      <<: *thrice
    - *kept
