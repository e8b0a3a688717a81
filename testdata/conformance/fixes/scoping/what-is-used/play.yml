# A teardown leaves out a dependency only if it installs something that nothing else uses. Its guards still run.
- hosts: all
  gather_facts: false
  ignore_errors: true
  environment: {PATH: /no/programs}
  tasks:
    - {stat: {path: /}, register: earlier}
    - include_role: {name: app, tasks_from: reset}
