plugin: generator
hosts: {name: "{{ a }}-x", parents: [{name: "{{ a }}"}]}
layers: {a: [p, q]}
