---
version: 1
system: rocky-9

tests:
  - name: the default needs no docker
    expect:
      - never_ran: Copy the binary out of the image

  - name: the failure names the program and the setting
    groups:
      store:
        hosts: [store-1]
        vars: {store_deployment: docker}
    mocks:
      - module: shell
        args: {cmd: {matches: ^docker}}
        result: {rc: 127, stderr: "/bin/sh: docker: command not found"}
    expect:
      - failed: docker is not installed
        because: store_deployment = 'docker'
