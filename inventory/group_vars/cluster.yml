---
# Everything that the sample writes goes below this folder.
demo_dir: "{{ inventory_dir | dirname }}/.demo"

cluster_name: demo
node_home: "{{ demo_dir }}/nodes/{{ inventory_hostname }}"
mirror_dir: "{{ demo_dir }}/mirror"

# gplay needs no Python. This spares ansible-playbook the search for one.
ansible_python_interpreter: "{{ ansible_playbook_python }}"
