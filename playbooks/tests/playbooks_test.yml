---
version: 1
inventory: inventory/local.ini

tests:
  - name: cluster.yml starts the control plane before any node joins
    playbook: playbooks/cluster.yml
    expect:
      - order: [Publish nodectl, Download and verify the file, Reload the node, Initialise the control plane, Join the cluster]
      - ran: Join the cluster
        hosts: cluster

  - name: remove-node.yml
    playbook: playbooks/remove-node.yml
    extra_vars: {node: worker-2}
    mocks:
      - task: List the cluster's nodes
        result: {stdout_lines: [control-1, worker-1, worker-2]}
    cases:
      - name: wipes only the node that it was given
        expect:
          - order: [Drain the node, Remove the node's files]
          - ran: Remove the node's files
            hosts: worker-2

      - name: does not wipe a node that it could not drain
        mocks:
          - task: Drain the node
            fail: a workload would not stop
        expect:
          - failed: a workload would not stop
          - never_ran: Remove the node's files

      - name: unregisters a node that is dead
        mocks:
          - runs_on: worker-2
            unreachable: No route to host
        expect:
          - ran: Delete the node from the registry
          - failed: No route to host
            task: Remove the node's files

      - name: refuses the control plane
        extra_vars: {node: control-1}
        expect:
          - failed: "choosing from: worker-1, worker-2"
          - never_ran: Drain the node
