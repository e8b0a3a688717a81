- name: A container is restarted and committed in the middle of a run
  hosts: box
  gather_facts: false
  tasks:
    - copy: {content: before, dest: /etc/kept}
    - command: "{{ engine }} restart -t 0 box"
      delegate_to: localhost
    - command: grep before /etc/kept
    - command: id
      become: true
      become_method: su
      become_user: guest
    - command: "{{ engine }} commit box localhost/committed"
      delegate_to: localhost
    - ping:
