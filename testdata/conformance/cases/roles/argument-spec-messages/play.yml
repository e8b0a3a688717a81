- hosts: all
  gather_facts: false
  tasks:
    - validate_argument_spec:
        argument_spec:
          pool: {type: dict, options: {limits: {type: dict, options: {most: {type: int, required: true}}}}}
        provided_arguments: {pool: {limits: {least: 1}}}
      register: checked
      ignore_errors: true
    - debug: {var: checked.argument_errors}
    - validate_argument_spec:
        argument_spec: {count: {type: int}}
        provided_arguments: {count: 3.0}
      ignore_errors: true
