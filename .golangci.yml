version: "2"

run:
  build-tags: [lab]

linters:
  default: standard
  enable: [errorlint, unconvert, copyloopvar]
  exclusions:
    presets: [std-error-handling]
  settings:
    staticcheck:
      # ST1005: playbooks match on Ansible's failure messages, which are sentences.
      checks: [all, -ST1005, -QF1001, -QF1008]

formatters:
  enable: [gofmt]
