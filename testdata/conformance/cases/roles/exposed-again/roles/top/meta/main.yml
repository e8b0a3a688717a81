dependencies: [c, a]
