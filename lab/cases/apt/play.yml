# Which packages are installed after each apt task, with toy packages.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Publish packages that the host's lists do not have yet
      shell: |
        set -e
        apt-get update; mkdir -p /srv/debs /srv/loose /srv/build; cd /srv/build
        mk() { # FOLDER NAME VERSION [FIELDS]
          mkdir -p $2/DEBIAN; printf "Package: $2\nVersion: $3\nArchitecture: all\nMaintainer: x <x@y>\n$4Description: d\n" >$2/DEBIAN/control
          dpkg-deb -b $2 /srv/$1/$2$3.deb; rm -r $2
        }
        mk debs toy 1.0; mk debs toy 1.5; mk debs toy 2.0; mk debs plinth 1 'Provides: ground\n'; mk debs extra 1; mk debs late 1
        mk debs rival 1 'Conflicts: toy\n'; mk debs twin 1
        mkdir -p conf/DEBIAN conf/etc; echo x >conf/etc/conf.conf; echo /etc/conf.conf >conf/DEBIAN/conffiles; mk debs conf 1
        mkdir -p twin/srv; echo mine >twin/srv/twin; mk loose twin 1
        mk loose tower 1 'Depends: plinth\nRecommends: extra\n'; mk loose heir 1 'Conflicts: toy\nReplaces: toy\n'
        mk loose foe 1 'Breaks: toy\n'; mk loose friend 1 'Depends: rival\n'; mk loose orphan 1 'Depends: nothing\n'
        cd /srv/debs
        for f in *.deb; do dpkg-deb -f $f; printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' $f $(stat -c%s $f) $(sha256sum <$f | cut -d' ' -f1); done >Packages
        echo 'deb [trusted=yes] copy:/srv/debs ./' >/etc/apt/sources.list.d/toys.list
    - name: The first task refreshes the lists, even with nothing to install
      apt: {name: dpkg}
    - shell: |
        apt-cache pkgnames late; echo 'Package: later' >/srv/more; sed -n '/^Package: late$/,/^$/p' /srv/debs/Packages | tail -n +2 >>/srv/more
        cat /srv/more >>/srv/debs/Packages; touch -d '1 hour' /srv/debs/Packages
      register: first
    - {apt: {name: later}, register: second, ignore_errors: true}
    - debug: {msg: "RESULT the first task finds [{{ first.stdout }}]; the second refreshes: {{ second is not failed or 'No package matching' not in second.msg }}"}
    - include_tasks: shape.yml
      loop_control: {loop_var: c, label: "{{ c.n }}"}
      loop:
        - {n: unpacked, pre: dpkg --unpack toy2.0.deb, args: {name: toy}}
        - {n: unpacked and latest, pre: dpkg --unpack toy2.0.deb, args: {name: toy, state: latest}}
        - {n: unpacked and a version, pre: dpkg --unpack toy1.0.deb, args: {name: toy=1.0}}
        - {n: half installed, has: toy2.0, status: reinstreq half-installed, args: {name: toy}, mended: "toy=2.0:installed"}
        - {n: triggers pending, has: toy2.0, status: 'ok triggers-pending\nTriggers-Pending: toys', args: {name: toy}, mended: "toy=2.0:installed"}
        - {n: absent though unpacked, pre: dpkg --unpack toy2.0.deb, args: {name: toy, state: absent}, mended: "", any_change: true}
        - {n: a file that is unpacked, pre: dpkg --unpack toy2.0.deb, args: {deb: /srv/debs/toy2.0.deb}, mended: "toy=2.0:installed", any_change: true}
        - {n: fixed with no name, pre: dpkg --unpack toy2.0.deb, args: {state: fixed}, mended: "toy=2.0:installed", any_change: true}
        - {n: latest already beside a broken one, has: toy2.0, pre: dpkg --unpack ../loose/orphan1.deb, args: {name: toy, state: latest}}
        - {n: with its architecture, has: toy1.0, args: {name: ["toy:amd64", "extra:amd64"], state: latest}}
        - {n: a trailing minus, has: toy1.0, args: {name: toy-}}
        - {n: a star that is absent, has: toy1.0, args: {name: "*", state: absent}}
        - {n: clean with a star, args: {name: "*", clean: true}}
        - {n: a version pattern that is met, has: toy1.0, args: {name: "toy=1.*"}}
        - {n: only_upgrade without latest, has: toy1.0, args: {name: toy, only_upgrade: true}}
        - {n: only_upgrade of an unknown name, args: {name: nothing, only_upgrade: true, state: latest}}
        - {n: latest already with autoremove, has: toy2.0 extra1, pre: apt-mark auto extra, args: {name: toy, state: latest, autoremove: true}}
        - {n: provided already with autoremove, has: plinth1 extra1, pre: apt-mark auto extra, args: {name: ground, autoremove: true}}
        - {n: autoremove with update_cache, has: extra1, pre: apt-mark auto extra, args: {autoremove: true, update_cache: true}, any_change: true}
        - {n: purge while installing, has: conf1, pre: apt-mark auto conf, args: {name: toy, autoremove: true, purge: true}}
        - {n: a failure beside a package that is there, has: toy1.0 extra1, pre: apt-mark auto extra; apt-mark hold toy, args: {name: [toy, extra], state: latest}}
        - {n: purge by a least version, has: toy1.0, args: {name: "toy>=1.6", state: absent, purge: true}}
        - {n: a file with dependencies, args: {deb: /srv/loose/tower1.deb}}
        - {n: a file with recommendations, args: {deb: /srv/loose/tower1.deb, install_recommends: true}}
        - {n: a file with only_upgrade, args: {deb: /srv/loose/tower1.deb, only_upgrade: true}}
        - {n: a file in check mode, args: {deb: /srv/loose/tower1.deb}, check: true}
        - {n: a file that replaces, has: toy1.0, args: {deb: /srv/loose/heir1.deb}}
        - {n: a file that breaks, has: toy1.0, args: {deb: /srv/loose/foe1.deb}}
        - {n: a file that breaks by force, has: toy1.0, args: {deb: /srv/loose/foe1.deb, force: true}}
        - {n: a file whose dependency conflicts, has: toy1.0, args: {deb: /srv/loose/friend1.deb}}
        - {n: a file whose dependency is missing, args: {deb: /srv/loose/orphan1.deb}}
        - {n: a file that a repository also has, args: {deb: /srv/loose/twin1.deb}}
        - {n: a file over a held package, has: toy1.0, pre: apt-mark hold toy, args: {deb: /srv/debs/toy2.0.deb}}
