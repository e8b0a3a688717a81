- name: Lose some
  raw: "true"
  vars: {ansible_connection: "{{ 'ssh' if inventory_hostname in lost and item | default(1) == 1 else 'local' }}"}
- {name: After the loss, debug: {msg: "{{ item | default('') }}"}}
