- name: A working container is configured and committed in the middle of a run
  hosts: box
  gather_facts: false
  tasks:
    - ping:
    - command: buildah config --env WORD=new box
      delegate_to: localhost
    - shell: test "$WORD" = new
    - command: buildah commit box localhost/committed
      delegate_to: localhost
