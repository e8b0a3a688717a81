DOCUMENTATION:
  name: double
  short_description: Doubles a number
  description: Multiplies it by two.
  options:
    _input:
      description: The number.
      type: int
EXAMPLES: |
  four: "{{ 2 | acme.tools.double }}"
RETURN:
  _value:
    description: Twice the number.
    type: int
