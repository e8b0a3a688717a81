- hosts: localhost
  gather_facts: false
  tasks:
    - validate_argument_spec:
        argument_spec: {o: "{{ item.0 }}"}
        provided_arguments: "{{ item.1 }}"
      loop:
        - [{type: bool, choices: [true]}, {o: "yes"}]
        - [{type: int, choices: [2, 3]}, {o: " 3 "}]
        - [{type: int, choices: [2, 3]}, {o: null}]
        - [{type: int}, {o: 99999999999999999999}]
        - [{type: float, choices: [2]}, {o: "2.0"}]
        - [{type: raw, choices: [3]}, {o: "3"}]
        - [{type: raw, choices: [a]}, {o: [a]}]
        - [{choices: [1, 2]}, {o: 1}]
        - [{choices: ["yes", "no"]}, {o: true}]
        - [{required: true}, {o: null}]
        - [{type: dict}, {o: "a=1 b"}]
        - [{type: dict}, {o: ""}]
        - [{type: dict, options: {b: {required: true}}}, {o: "a=1"}]
        - [{type: dict, options: {b: {type: int}}}, {o: "{'b': 1}"}]
        - [{type: dict, apply_defaults: true, options: {b: {required: true}}}, {}]
        - [{type: int, default: a}, {}]
        - [{type: json}, {o: 3}]
        - [{type: json}, {o: [3]}]
        - [{type: bytes}, {o: 10 MB}]
        - [{type: bytes}, {o: 10 Mb}]
        - [{type: bits}, {o: 1x}]
        - [{type: list, elements: int, choices: [1, 2]}, {o: "1,2"}]
        - [{type: list, elements: int}, {o: true}]
      ignore_errors: true
