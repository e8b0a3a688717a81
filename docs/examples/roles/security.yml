version: 1
idempotent: true
snapshot: true
system: debian-12
files:
  /etc/ssh/sshd_config: "PermitRootLogin yes\nPort 2222\nAllowUsers old\nAllowGroups old\n"
  /etc/sudoers: {content: "ann ALL=(ALL) /bin/ls\nbob ALL=(ALL) /bin/ls\n", mode: "0440"}
tests:
  - name: defaults
    expect:
      - {file: /etc/ssh/sshd_config, contains: PermitRootLogin no, lacks: PermitRootLogin yes}
      - {service: fail2ban, state: started, enabled: true}
    cases:
      - {name: debian 12}
      - {name: debian 11, facts: {distribution_major_version: "11"}}
      - {name: rocky 9, system: rocky-9}
      - {name: rocky 8, system: rocky-9, facts: {distribution_major_version: "8"}}
      - {name: centos 7, system: centos-7}
      - {name: fedora, system: fedora-40}
  - name: everything set
    vars:
      security_ssh_allowed_users: [ann]
      security_ssh_allowed_groups: [staff]
      security_sudoers_passwordless: [ann]
      security_sudoers_passworded: [bob]
      security_autoupdate_blacklist: [vim]
      security_autoupdate_additional_origins: [origin=Example]
      security_autoupdate_mail_to: root@example.org
    expect: [{file: /etc/sudoers, contains: "ann ALL=(ALL) NOPASSWD: ALL", mode: "0440"}]
  - name: only ssh
    vars: {security_fail2ban_enabled: false, security_autoupdate_enabled: false}
    expect: [{package: fail2ban, state: absent}]
    cases: [{name: debian}, {name: rocky, system: rocky-9}]
