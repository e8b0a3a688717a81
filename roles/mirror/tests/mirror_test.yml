---
version: 1

tests:
  - name: publishes the release under its version
    vars: {cluster_version: 2.0.0}
    expect:
      - ran: Create the release's folder
        args: {path: /srv/mirror/2.0.0, state: directory}
      - file: /srv/mirror/2.0.0/nodectl
        matches: ^#!/bin/sh$
