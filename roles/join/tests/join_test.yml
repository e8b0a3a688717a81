---
version: 1
groups:
  control: [control-1]
  workers: [worker-1, worker-2]
mocks:
  - task: List the cluster's nodes
    result: {stdout_lines: [control-1, worker-1]}
  - task: Get the join token
    result: {stdout: example-token}

tests:
  - name: joins only the node that is missing
    expect:
      - ran: Get the join token
        runs_on: control-1
      - ran: Join the cluster
        hosts: worker-2
        args:
          stdin: example-token
          cmd: {lacks: example-token}

  - name: reports a join that keeps failing
    mocks:
      - task: Join the cluster
        fail: the token was refused
    expect:
      - ran: Join the cluster
        times: 4
      - failed: the token was refused
        hosts: worker-2
