version: 1
tests: [{name: apt-on-rocky, system: rocky-9}]
