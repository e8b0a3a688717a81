# The patterns of devices are matched against what a UUID stands for.
- hosts: all
  gather_facts: false
  environment: {PATH: "{{ playbook_dir }}/bin:/usr/bin:/bin"}
  tasks:
    - mount_facts: {sources: ["{{ playbook_dir }}/fstab"], devices: ["/dev/sd*"]}
    - debug: {msg: "{{ ansible_facts.mount_points.values() | map(attribute='ansible_context.source_data') | list }}"}
    - mount_facts: {sources: ["{{ playbook_dir }}/fstab"], devices: ["UUID=*"]}
    - debug: {msg: "{{ ansible_facts.mount_points.values() | map(attribute='uuid') | list }}"}
