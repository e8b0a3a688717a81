---
# Builds the sample cluster. A second run changes nothing.
#
#   gplay playbooks/cluster.yml -i inventory/local.ini

- name: Publish the release
  hosts: control[0]
  gather_facts: false
  roles:
    - mirror

- name: Install the nodes
  hosts: cluster
  gather_subset: [min]
  any_errors_fatal: true
  roles:
    - node

- name: Start the control plane
  hosts: control[0]
  gather_facts: false
  roles:
    - control_plane

- name: Join the nodes
  hosts: cluster
  gather_facts: false
  roles:
    - join
