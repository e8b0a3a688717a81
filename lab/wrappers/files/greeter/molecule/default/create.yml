- hosts: localhost
  gather_facts: false
  tasks:
    - ansible.builtin.command: podman run -d --name {{ item.name }} --hostname {{ item.name }} --network none localhost/bare sleep inf
      loop: "{{ molecule_yml.platforms }}"
