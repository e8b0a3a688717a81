argument_specs:
  main:
    short_description: Serves widgets
    options:
      port:
        description: Where it listens.
        type: int
        default: 80
