who: outer
