---
- name: List the cluster's nodes
  ansible.builtin.command:
    argv: ["{{ control_nodectl }}", nodes]
  delegate_to: "{{ control_host }}"
  run_once: true
  register: join_nodes
  changed_when: false
  check_mode: false

- name: Join a node that is not listed
  when: inventory_hostname not in join_nodes.stdout_lines
  block:
    - name: Get the join token
      ansible.builtin.command:
        argv: ["{{ control_nodectl }}", token]
      delegate_to: "{{ control_host }}"
      register: join_token
      changed_when: false
      check_mode: false
      no_log: true

    # The token goes through standard input, where the process list does not show it.
    - name: Join the cluster
      ansible.builtin.command:
        argv: ["{{ nodectl }}", join]
        stdin: "{{ join_token.stdout }}"
      register: join_result
      until: join_result is succeeded
      retries: "{{ join_retries }}"
      delay: "{{ join_delay }}"
      changed_when: true
