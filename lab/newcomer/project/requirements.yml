roles:
  - geerlingguy.haproxy
  - geerlingguy.nginx
  - geerlingguy.postgresql
  - geerlingguy.mysql
collections:
  - community.crypto
  - community.general
  - community.mysql
  - name: community.postgresql
    version: ">=3.0.0"
