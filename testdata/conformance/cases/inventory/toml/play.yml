- hosts: site
  gather_facts: false
  tasks:
  - debug: {msg: "{{ groups.site | join(' ') }}"}
    run_once: true
  - debug: {msg: "{{ greeting }} {{ group_names }} {{ zone }} {{ ports | default('') }} {{ tls | default('') }} {{ since | default('') }} {{ disks | default('') }}"}
