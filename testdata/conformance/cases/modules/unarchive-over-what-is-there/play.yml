- hosts: all
  gather_facts: false
  tasks:
    - name: A folder that is there keeps its mode
      unarchive: {src: a.zip, dest: "{{ playbook_dir }}/out/{{ item }}", remote_src: true}
      loop: [private, linked, group]
    - name: A folder is excluded with its slash too
      unarchive: {src: a.tgz, dest: "{{ playbook_dir }}/out/excluded", remote_src: true, exclude: [d/]}
    - name: What tar unpacked stays when it only complains
      unarchive: {src: a.tgz, dest: "{{ playbook_dir }}/out/kept", remote_src: true, extra_opts: [--keep-old-files]}
      ignore_errors: true
    - name: A newer file keeps its mode too
      unarchive: {src: a.zip, dest: "{{ playbook_dir }}/out/newer", remote_src: true, keep_newer: true, mode: "0777"}
