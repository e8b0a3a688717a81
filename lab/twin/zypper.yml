# zypper, against the real zypper.
- hosts: all
  become: true
  gather_facts: false
  vars:
    thrice: &thrice
      loop: [check, real, again]
      check_mode: "{{ item == 'check' }}"
      ignore_errors: true
  tasks:
    - name: "prepare: packages"
      import_tasks: tasks/rpms.yml
      vars: {tool: zypper}
    - name: "prepare: a source"
      shell: |
        zypper addrepo --no-gpgcheck file:///srv/rpms toys
    - name: a version
      community.general.zypper: {name: toy=1.0, update_cache: true}
      <<: *thrice
    - name: any version will do
      community.general.zypper: {name: toy}
      ignore_errors: true
    - name: latest
      community.general.zypper: {name: [toy, tower], state: latest}
      <<: *thrice
    - name: downgrade
      community.general.zypper: {name: toy<2}
      <<: *thrice
    - name: everything
      community.general.zypper: {name: "*", state: latest}
      <<: *thrice
    - name: everything, with an option that only install has
      community.general.zypper: {name: "*", state: latest, oldpackage: true}
      ignore_errors: true
    - name: an unknown package
      community.general.zypper: {name: nothing}
      ignore_errors: true
    - name: no removal by a pattern or a version in the name
      community.general.zypper: {name: ["to*", toy-2.0], state: absent}
    - name: no removal of a provider, whatever the options
      community.general.zypper: {name: foundation, state: absent, extra_args_precommand: --no-refresh}
    - name: removal with options
      community.general.zypper: {name: toy, state: absent, extra_args_precommand: --no-refresh}
      <<: *thrice
    - name: a file
      community.general.zypper: {name: /srv/rpms/noarch/toy-1.0-1.noarch.rpm, disable_gpg_check: true}
      <<: *thrice
    - name: a least version that is met
      community.general.zypper: {name: toy>=1.0}
    - name: no plus with absent
      community.general.zypper: {name: +toy, state: absent}
      ignore_errors: true
    - name: remove
      community.general.zypper: {name: tower, state: absent, clean_deps: true}
      <<: *thrice
    - name: "state: packages"
      shell: |
        rpm -qa | sort
