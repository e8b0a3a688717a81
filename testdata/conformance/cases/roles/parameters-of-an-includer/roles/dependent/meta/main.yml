dependencies: [{role: inner, who: dependency}]
