- hosts: all
  gather_facts: false
  vars: {repo: "{{ playbook_dir }}/origin"}
  tasks:
    - git: {repo: "{{ repo }}", dest: work, separate_git_dir: apart, umask: "077", archive: "{{ playbook_dir }}/packed.tar"}
    - name: In check mode too, HEAD is the branch that is checked out
      git: {repo: "{{ repo }}", dest: work}
      check_mode: true
    - name: A bare repository follows a tag that has moved
      git: {repo: "{{ repo }}", dest: bare, bare: true}
