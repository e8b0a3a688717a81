version: 1
tests: [{name: replaced-text, files: {/etc/a: old}, idempotent: true, expect: [{file: /etc/a, equals: new}]}]
