---
- name: List the cluster's nodes
  ansible.builtin.command:
    argv: ["{{ control_nodectl }}", nodes]
  delegate_to: "{{ control_host }}"
  register: drain_nodes
  changed_when: false
  check_mode: false

- name: Remove a node that is listed
  when: inventory_hostname in drain_nodes.stdout_lines
  delegate_to: "{{ control_host }}"
  block:
    - name: Drain the node
      ansible.builtin.command:
        argv: ["{{ control_nodectl }}", drain, "{{ inventory_hostname }}"]
      changed_when: true

    - name: Delete the node from the registry
      ansible.builtin.command:
        argv: ["{{ control_nodectl }}", delete, "{{ inventory_hostname }}"]
      changed_when: true
