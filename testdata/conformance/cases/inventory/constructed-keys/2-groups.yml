plugin: constructed
groups: {by_text: text, by_braces: "{{ on }}", by_test: zero == 0}
keyed_groups:
  - {key: zero, prefix: zero}
  - {key: "off", prefix: "off"}
  - {key: group_names, prefix: in}
  - {key: nothing, prefix: nothing, default_value: usual}
  - {key: blank, prefix: blank, default_value: usual}
  - {key: pairs, prefix: plain}
  - {key: pairs, prefix: filled, default_value: usual}
  - {key: pairs, prefix: cut, trailing_separator: false}
  - {key: "[none, '', 1]", prefix: items, default_value: usual}
