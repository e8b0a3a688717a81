d: a
