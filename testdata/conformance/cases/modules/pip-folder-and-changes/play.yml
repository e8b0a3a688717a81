# Where pip looks for a file, and what counts as a change. It is a stub that reinstalls the same version, from another commit each time.
- hosts: all
  gather_facts: false
  environment: {TMPDIR: "{{ playbook_dir }}/temp"}
  module_defaults:
    pip: {executable: "{{ playbook_dir }}/pip"}
  tasks:
    - pip: {requirements: wanted.txt}
    - pip: {requirements: wanted.txt, chdir: "{{ playbook_dir }}"}
    - pip: {requirements: wanted.txt, state: absent}
    - pip: {name: "git+file:///toy"}
    - pip: {name: "file:///toy-1.0.tar.gz"}
