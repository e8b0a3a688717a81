- name: Loops, handlers, retries and a lost host
  hosts: web
  gather_facts: false
  tasks:
    - name: Reach {{ 'the' }} hosts
      ping:
    - name: A loop
      debug: {msg: "{{ item }}"}
      loop: [a, b]
      when: item == 'a'
      changed_when: true
      notify: a topic
    - name: An older loop that fails
      command: test {{ item }} = 1
      with_items: [1, 2]
      ignore_errors: true
    - name: Retries
      command: "true"
      register: tried
      until: tried.attempts == 2
      retries: 3
      delay: 0
    - name: Skipped
      ansible.builtin.ping:
      when: false
    - name: Hidden
      command: echo swordfish
      no_log: true
    - name: Hidden items
      debug: {msg: "{{ item }}"}
      loop: [swordfish]
      no_log: true
    - include_tasks: more.yml
    - meta: flush_handlers
    - name: Delegated
      ping:
      delegate_to: one
      run_once: true
    - block:
        - fail: {msg: rescued}
      rescue:
        - set_stats: {data: {answer: 42}}
          run_once: true
    - name: One fails for good
      fail:
      when: inventory_hostname == 'two'
    - name: The handler runs again
      command: "true"
      notify: First handler
  handlers:
    - name: First handler
      debug: {msg: handled}
      listen: a topic

- hosts: nobody

- hosts: [one, localhost]
  gather_subset: ["!all", "!min", env]
  serial: 1
  roles: [greeter]

- hosts: "{{ 'one' }}"
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - fail:
