# tar lists a volume label among the members, but unpacks nothing for it.
- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: Twice each
      unarchive: {src: "{{ item }}.tar", dest: "{{ playbook_dir }}/out/{{ item }}", remote_src: true, list_files: true}
      loop: [first, first, last, last, pax, pax]
      register: r
    - debug: {msg: "{{ r.results | map(attribute='files', default=[]) | list }}"}
    - name: With a mode
      unarchive: {src: "{{ item }}.tar", dest: "{{ playbook_dir }}/out/{{ item }}-mode", remote_src: true, mode: "0750"}
      loop: [first, last, pax]
