---
version: 1
groups:
  control: [control-1]
  workers:
    hosts: [worker-1]
    vars:
      node_zone: east
      node_labels: {tier: batch, disk: ssd}
hosts:
  worker-1:
    facts: {architecture: aarch64}

tests:
  - name: installs and configures a fresh node
    expect:
      - ran: Create the node's folders
        times: 2
      - ran: Download and verify the file
        args:
          url: file:///srv/mirror/1.0.0/nodectl
          checksum: {matches: "^sha256:[0-9a-f]{64}$"}
          mode: "0755"
      - file: /opt/cluster/etc/node.conf
        hosts: workers
        golden: golden/worker.conf
      - file: /opt/cluster/etc/node.conf
        hosts: control
        contains: role = control
        lacks: label.
      - handler: Reload the node
        hosts: all

  - name: reloads only a node whose configuration changed
    mocks:
      - task: Configure the node
        hosts: control
        result: {changed: false}
    expect:
      - handler: Reload the node
        hosts: workers

  - name: refuses a version that has no checksum
    vars: {cluster_version: 9.9.9}
    expect:
      - failed: Add the checksum of 9.9.9
      - never_ran: {module: get_url}
