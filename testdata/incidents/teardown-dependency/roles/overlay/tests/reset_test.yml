---
version: 1

tests:
  - name: installing runs the dependencies
    files: [/opt/plugins/, /tmp/releases/plugins.tgz]
    expect:
      - order: [Unpack the plugins, Create the network device]

  - name: tearing down installs nothing, and still has its facts
    tasks_from: reset
    expect:
      - never_ran: Unpack the plugins
      - ran: Remove the network device
        args: {cmd: ip link del overlay0}
      - warning: "these dependencies were not installed: plugins"
