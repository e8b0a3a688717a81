u: a
