d: c
