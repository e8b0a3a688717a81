all:
  hosts:
    h: {zero: 0, "off": false, "on": true, nothing: null, blank: "", text: a b, pairs: {k: null, m: "", n: 1}}
