---
# Settings that several roles share. Override them in the inventory.

cluster_name: cluster
cluster_version: 1.0.0
cluster_checksums:
  1.0.0: sha256:7f02371ece63bdc4df04442b8fe0b6f86940167d1bfecc7bd5658d05b5516177

mirror_dir: /srv/mirror
mirror_url: file://{{ mirror_dir }}

node_home: /opt/cluster
nodectl: "{{ node_home }}/bin/nodectl"

control_host: "{{ groups.control | first }}"
control_home: "{{ hostvars[control_host].node_home | default(node_home) }}"
control_nodectl: "{{ control_home }}/bin/nodectl"
control_registry: "{{ control_home }}/state/registry"
