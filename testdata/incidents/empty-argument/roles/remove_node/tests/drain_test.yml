---
version: 1
vars: {address: 192.0.2.7, extra_flags: ""}

tests:
  - name: a node that is found is drained
    settings: {empty_args: fail}
    mocks:
      - task: Find the node's name
        result: {stdout: worker-1}
    expect:
      - ran: Drain the node
        args: {cmd: kubectl drain worker-1 --force}

  - name: a search that finds nothing is named
    mocks:
      - task: Find the node's name
        result: {stdout: ""}
    cases:
      - name: in a warning
        settings: {empty_args: warn}
        expect:
          - warning: Find the node's name
      - name: in a failure
        settings: {empty_args: fail}
        expect:
          - failed: node_name.stdout
            task: Drain the node
