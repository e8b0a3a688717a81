- hosts: all
  gather_facts: false
  tasks:
    - {name: change, debug: , changed_when: true, notify: restart}
    - block:
        - {name: in an outer block, meta: flush_handlers, when: inventory_hostname == 'h1'}
        - block:
            - {name: in an inner block, meta: flush_handlers, when: inventory_hostname == 'h2'}
          rescue:
            - name: inner rescue
              debug: {msg: "{{ ansible_play_hosts }} {{ ansible_failed_task.name | default('-') }}"}
        - {name: break, fail: , when: inventory_hostname == 'h3'}
      rescue:
        - name: outer rescue
          debug: {msg: "{{ ansible_play_hosts }} {{ ansible_failed_task.name | default('-') }}"}
        - {name: in the outer rescue, meta: flush_handlers, when: inventory_hostname == 'h3'}
      always:
        - name: tidy
          debug: {msg: "{{ ansible_play_hosts }} {{ ansible_failed_task.name | default('-') }}"}
  handlers:
    - {name: restart, fail: }
