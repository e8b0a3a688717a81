---
- name: Join, with a second chance
  when: inventory_hostname in groups.workers
  block:
    - name: Join
      ansible.builtin.command: clusterctl join
  rescue:
    - name: Join with a new token
      ansible.builtin.command: clusterctl join --new-token
  always:
    - name: Remove the token
      ansible.builtin.file:
        path: /run/join-token
        state: absent

- name: Deploy the add-ons
  ansible.builtin.command: clusterctl apply add-ons
