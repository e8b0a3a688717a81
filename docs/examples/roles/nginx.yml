version: 1
idempotent: true
snapshot: true
system: debian-12
tests:
  - name: defaults
    expect: [{service: nginx, state: started, enabled: true}]
    cases:
      - {name: debian}
      - {name: ubuntu, system: ubuntu-24.04}
      - {name: ppa, system: ubuntu-24.04, vars: {nginx_ppa_use: true}}
      - {name: rocky, system: rocky-9}
      - {name: Rocky family, system: rocky-9, facts: {os_family: Rocky}, files: [/etc/yum.repos.d/]}
      - {name: Alma family, system: almalinux-9, facts: {os_family: AlmaLinux}, files: [/etc/yum.repos.d/]}
      - {name: suse, system: opensuse-15, mocks: [{module: zypper_repository}]}
      - {name: arch, facts: {os_family: Archlinux}, mocks: [{module: pacman}]}
      - {name: freebsd, facts: {os_family: FreeBSD}, mocks: [{module: pkgng}], may_change: Update pkg cache.}
      - {name: openbsd, facts: {os_family: OpenBSD}, mocks: [{module: openbsd_pkg}]}
  - name: virtual hosts
    files: [/etc/nginx/sites-enabled/default, /etc/nginx/sites-enabled/old.conf]
    vars:
      nginx_remove_default_vhost: true
      nginx_proxy_cache_path: /var/cache/nginx keys_zone=c:1m
      nginx_extra_conf_options: worker_rlimit_nofile 8192;
      nginx_extra_http_options: proxy_buffering off;
      nginx_upstreams: [{name: app, strategy: ip_hash, keepalive: 8, servers: [192.0.2.20]}]
      nginx_vhosts:
        - {server_name: old, state: absent}
        - {server_name: a.example, server_name_redirect: www.a.example, root: /srv, error_page: 404 /404.html, access_log: /var/log/a,
           error_log: /var/log/a.err, return: 204, extra_parameters: gzip on;}
    expect:
      - {file: /etc/nginx/sites-enabled/old.conf, state: absent}
      - {handler: restart nginx}
  - {name: stopped, system: rocky-9, vars: {nginx_service_state: stopped, nginx_yum_repo_enabled: false}}
