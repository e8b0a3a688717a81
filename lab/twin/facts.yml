# setup and getent. Facts that vary with the machine or with Debian's point release are compared by name only.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: "prepare: addresses"
      shell: |
        ip link set eth0 mtu 1400
        ip addr add 10.77.0.50/24 dev eth0
        ip addr add 10.9.0.1/16 dev eth0 label eth0:1
        ip link add br-x address 02:00:00:00:00:01 type bridge
        ip addr add fd00::5/64 dev eth0 nodad
        ip -6 route add default via fd00::1
        printf '10.77.0.11 node1.example.org node1\n' >/etc/hosts
        printf 'search a.example b.example\nnameserver 10.77.0.1\noptions ndots:2 rotate\n' >/etc/resolv.conf
    - name: "prepare: everything"
      setup:
      register: all
    - name: "state: the names"
      debug: {msg: "{{ all.ansible_facts | select('match', 'ansible_') | sort }}"}
    - name: "state: the values"
      debug:
        msg: "{{ all.ansible_facts | dict2items | selectattr('key', 'match', wanted) | items2dict }}"
      vars:
        wanted: ansible_(?!distribution_(minor_)?version|system_vendor)(dist|os_f|dns|domain|fqdn|host|node|pkg|service|python|user_|real|effective|lo$|lsb|lvm|is_|system|all_ipv4|eth0_|virtualization_[rt][oy])
    - name: "state: the network"
      debug:
        msg:
          - "{{ [ansible_facts.default_ipv4, ansible_facts.default_ipv6] | map('combine', {'macaddress': ''}) }}"
          - "{{ ansible_facts.eth0 | combine({'macaddress': '', 'ipv6': ansible_facts.eth0.ipv6[0]}) }}"
          - "{{ [ansible_facts.br_x, ansible_facts.interfaces | sort, ansible_facts.locally_reachable_ips.ipv4] }}"
    - name: "prepare: a negation alone"
      setup: {gather_subset: "!hardware", filter: [interfaces, user_id, mounts]}
      register: negated
    - name: "prepare: a dependency"
      setup: {gather_subset: "!all,!min,default_ipv4"}
      register: needed
    - name: "prepare: all but the least"
      setup: {gather_subset: "all,!min,!network"}
      register: most
    - name: "state: the subsets"
      debug: {msg: "{{ [negated, needed, most] | map(attribute='ansible_facts') | map('select', 'match', 'ansible_') | map('sort') | map('join', ' ') }}"}
    - name: "prepare: a package of pacman's"
      shell: |
        set -e
        apt-get update && apt-get install -y pacman-package-manager
        cd /tmp && printf 'pkgname = toy\npkgver = 2:1.0-1\npkgdesc = A toy: small\narch = any\nprovides = game=1.0\nprovides = fun\n' >.PKGINFO
        tar -cf toy.pkg.tar .PKGINFO && pacman -U --noconfirm toy.pkg.tar
    - name: pacman's packages
      package_facts: {manager: pacman}
    - name: a service
      getent: {database: hosts, key: node1}
      ignore_errors: true
    - name: a group
      getent: {database: group, key: root}
      ignore_errors: true
    - name: a missing key
      getent: {database: passwd, key: nobody-here, fail_key: false}
      ignore_errors: true
