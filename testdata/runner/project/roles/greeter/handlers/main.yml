- name: Wave
  ping:
