v: c
