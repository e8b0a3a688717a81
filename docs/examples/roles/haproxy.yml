version: 1
idempotent: true
snapshot: true
system: debian-12
mocks: [{task: Get HAProxy version., result: {stdout: HAProxy version 2.6.12-1 2023/12/16}}]
tests:
  - name: defaults
    expect: [{service: haproxy, state: started, enabled: true}, {handler: restart haproxy}]
    cases: [{name: debian}, {name: rocky, system: rocky-9}]
  - name: backends
    vars:
      haproxy_backend_servers: [{name: app1, address: "192.0.2.20:80"}]
      haproxy_global_vars: [maxconn 100]
    expect: [{file: /etc/haproxy/haproxy.cfg, contains: "server app1 192.0.2.20:80"}]
  - name: an old version
    mocks: [{task: Get HAProxy version., result: {stdout: HA-Proxy version 1.4 2010/02/26}}]
  - name: check mode
    check_mode: true
    packages: [haproxy]
