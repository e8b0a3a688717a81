version: 1
tests: [{name: bad-mode}]
