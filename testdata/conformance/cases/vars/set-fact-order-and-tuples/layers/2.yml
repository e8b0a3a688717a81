limits: {memory: 2}
