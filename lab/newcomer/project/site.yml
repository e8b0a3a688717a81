- name: Give the hosts the Python that collections' modules run with
  hosts: all
  become: true
  tasks:
    - apt:
        name: [python3, python3-cryptography, ufw]
        update_cache: true
        cache_valid_time: 3600

- name: A web server with TLS, behind a proxy
  hosts: web
  become: true
  vars:
    nginx_listen_ipv6: false
    nginx_remove_default_vhost: true
    nginx_vhosts:
      - listen: "8000"
        server_name: site
        root: /srv/site
        extra_parameters: |
          listen 443 ssl;
          ssl_certificate /etc/ssl/site.crt;
          ssl_certificate_key /etc/ssl/private/site.key;
    haproxy_backend_httpchk: ""
    haproxy_backend_servers: [{name: site, address: "127.0.0.1:8000"}]
  pre_tasks:
    - copy: {dest: /srv/site/, src: index.html, mode: "0644"}
    - community.crypto.openssl_privatekey: {path: /etc/ssl/private/site.key, type: ECC, curve: secp256r1}
    - community.crypto.openssl_csr:
        path: /etc/ssl/site.csr
        privatekey_path: /etc/ssl/private/site.key
        common_name: "{{ inventory_hostname }}"
    - community.crypto.x509_certificate:
        path: /etc/ssl/site.crt
        csr_path: /etc/ssl/site.csr
        privatekey_path: /etc/ssl/private/site.key
        provider: selfsigned
  roles: [geerlingguy.nginx]
  post_tasks:
    # Only once nginx has given up port 80.
    - import_role: {name: geerlingguy.haproxy}

- name: PostgreSQL and MariaDB, with users
  hosts: databases
  become: true
  vars:
    postgresql_databases: [{name: shop, owner: clerk}]
    postgresql_users: [{name: clerk, password: pg-secret}]
    mysql_root_password: root-secret
    mysql_databases: [{name: shop}]
    mysql_users: [{name: clerk, password: my-secret, priv: "shop.*:ALL"}]
  roles: [geerlingguy.postgresql, geerlingguy.mysql]

- name: A firewall
  hosts: all
  become: true
  tasks:
    - community.general.ufw: {rule: allow, port: "{{ item }}", proto: tcp}
      loop: "{{ ['22', '80', '443'] if 'web' in group_names else ['22'] }}"
    - community.general.ufw: {state: enabled, policy: deny}
