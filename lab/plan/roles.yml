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
