---
version: 1
groups:
  control: [control-1]
  workers: [worker-1, worker-2]
limit: worker-2

tests:
  - name: drains a node before it deletes it
    mocks:
      - task: List the cluster's nodes
        result: {stdout_lines: [control-1, worker-1, worker-2]}
    expect:
      - order: [Drain the node, Delete the node from the registry]
      - ran: Drain the node
        runs_on: control-1
        args: {cmd: /opt/cluster/bin/nodectl drain worker-2}

  - name: leaves a node alone that is not listed
    expect:
      - skipped: Drain the node
      - never_ran: {module: command}
        changed: true
