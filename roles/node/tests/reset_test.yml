---
version: 1
tasks_from: reset

tests:
  - name: removes the node's own folders and no more
    expect:
      - ran: Remove the node's files
        args:
          path: {matches: "^/opt/cluster/(state|etc|bin)$"}
          state: absent
        times: 3
      - never_ran: Download and verify the file
