version: 1
tests: [{name: growing-file, idempotent: true}]
