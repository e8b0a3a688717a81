# Three public roles, with the settings that the lab's packages allow.
- hosts: all
  become: true
  vars:
    nginx_remove_default_vhost: true
    nginx_vhosts:
      - {listen: "8080", server_name: app.test, root: /var/www/html}
    security_autoupdate_enabled: false
    security_fail2ban_enabled: false
    security_sudoers_passwordless: [lab]
    sshd_config_file: /etc/ssh/sshd_config.d/50-lab.conf
    sshd_skip_defaults: true
    sshd_config:
      MaxSessions: "{{ sshd_max_sessions | default(20) }}"
  roles:
    - ansible-role-nginx
    - ansible-role-security
    - ansible-sshd

# An account that is not there yet, and one file through the login's agent and through two others.
- hosts: all
  gather_facts: false
  tasks:
    - {user: {name: app}, become: true}
    - {file: {path: /srv/shared, state: directory, owner: lab, group: app, mode: "0775"}, become: true}
    - copy: {content: "by the login\n", dest: /srv/shared/notes, mode: "0644"}
      when: sshd_max_sessions is undefined
    - {lineinfile: {path: /srv/shared/notes, line: by the login}, become: true}
    - {lineinfile: {path: /home/app/.profile, line: umask 027}, become: true, become_user: app}
    # A module that looks at the real host, and is set back to what that has.
    - {timezone: {name: Europe/Paris}, become: true}
    - {timezone: {name: Etc/UTC}, become: true}
