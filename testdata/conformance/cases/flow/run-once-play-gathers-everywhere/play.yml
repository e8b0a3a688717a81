- hosts: all
  run_once: true
  gather_subset: ['!all', '!min']
  tasks:
    - debug:
