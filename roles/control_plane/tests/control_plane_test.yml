---
version: 1
groups:
  control: [control-1]

tests:
  - name: initialises once
    cases:
      - name: fresh
        expect:
          - ran: Initialise the control plane
            args: {cmd: /opt/cluster/bin/nodectl init}
      - name: already running
        mocks:
          - module: stat
            args: {path: /opt/cluster/state/registry/token}
            result: {stat: {exists: true}}
        expect:
          - skipped: Initialise the control plane
