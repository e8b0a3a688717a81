dependencies: [{role: inner, by: dependency}]
