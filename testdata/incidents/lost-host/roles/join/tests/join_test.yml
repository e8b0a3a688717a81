---
version: 1
groups:
  control: [control-1]
  workers: [worker-1, worker-2]
mocks:
  - task: Join
    hosts: workers
    fail: token expired
  - task: Join with a new token
    hosts: worker-2
    fail: the control plane refused

tests:
  - name: a host whose rescue fails is reported with both errors
    expect:
      - failed: token expired
        hosts: worker-2
      - failed: the control plane refused
        task: Join with a new token
        hosts: worker-2
      - ran: Remove the token
        hosts: workers
    cases:
      - name: the others carry on
        expect:
          - ran: Deploy the add-ons
            hosts: [control-1, worker-1]
      - name: unless a lost worker halts the run
        settings: {halt_when: '"workers" in failed_groups'}
        expect:
          - never_ran: Deploy the add-ons
