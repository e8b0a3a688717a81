dependencies: [a]
