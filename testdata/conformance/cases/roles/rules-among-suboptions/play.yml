- hosts: all
  gather_facts: false
  tasks:
  - validate_argument_spec:
      argument_spec:
        login:
          type: dict
          options: {password: {}, key: {aliases: [keyfile]}, user: {}, host: {}, socket: {}, mode: {default: tls}, cert: {}, ca: {}, agent: {}}
          mutually_exclusive: [[password, key]]
          required_together: [[password, user]]
          required_one_of: [[host, socket]]
          required_if: [[mode, tls, [cert, ca], true], [mode, mutual, [cert, ca]]]
          required_by: {key: [agent]}
      provided_arguments: {login: "{{ item }}"}
    loop:
    - {password: p, key: k}
    - {host: h, mode: mutual, ca: c, keyfile: k}
    - {host: h, ca: c, password: p, user: u}
    loop_control: {label: login}
    register: r
    ignore_errors: true
  - debug: {msg: "{{ r.results | map(attribute='argument_errors', default=[]) | list }}"}
