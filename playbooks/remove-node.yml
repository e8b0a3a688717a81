---
# Takes workers out of the sample cluster, one at a time. A second run changes nothing.
#
#   gplay playbooks/remove-node.yml -i inventory/local.ini -e node=worker-2

- name: Check the request
  hosts: control[0]
  gather_facts: false
  tasks:
    - name: Require the names of workers
      ansible.builtin.assert:
        that:
          - node is defined
          - node.split(',') is subset(groups.workers)
        fail_msg: "Pass -e node=NAME[,NAME...], choosing from: {{ groups.workers | join(', ') }}"
        quiet: true

- name: Remove the workers
  hosts: "{{ node | default('!all') }}"
  gather_facts: false
  serial: 1
  tasks:
    # Draining comes first, so a failure never leaves a node wiped but still registered.
    - name: Take the node out of the cluster
      ansible.builtin.import_role:
        name: drain

    - name: Wipe the node
      ansible.builtin.import_role:
        name: node
        tasks_from: reset
