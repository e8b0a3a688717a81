argument_specs:
  web:
    options:
      workers: {type: int}
