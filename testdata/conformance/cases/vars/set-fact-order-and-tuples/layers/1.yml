limits: {cpu: 1}
