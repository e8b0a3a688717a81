dependencies: [probe]
