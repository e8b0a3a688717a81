u: b
