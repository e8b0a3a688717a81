- name: Hosts that stop at one task go on together
  hosts: all
  gather_facts: false
  vars: {lost: [a, c]}
  pre_tasks:
    - {name: Notify, debug: , changed_when: true, notify: Told}
    - import_tasks: lose.yml
  tasks:
    - meta: clear_host_errors
    - {name: Once, debug: {msg: "{{ ansible_play_hosts }}"}, run_once: true}
  post_tasks: [{name: Last, debug: }]
  handlers: [{name: Told, debug: }]

- name: A block still has its rescue and always
  hosts: a,b
  gather_facts: false
  vars: {lost: [b]}
  tasks:
    - block:
        - import_tasks: lose.yml
        - {fail: , when: inventory_hostname in lost}
      rescue: [{name: Rescue, debug: }]
      always: [{name: Always, debug: }]
    - meta: clear_host_errors

- name: In a rescue
  hosts: a,b
  gather_facts: false
  vars: {lost: [b]}
  tasks:
    - block: [fail: ]
      rescue: [import_tasks: lose.yml]
      always: [{name: Always, debug: }]
    - meta: clear_host_errors

- name: In an always
  hosts: a,b
  gather_facts: false
  vars: {lost: [b]}
  tasks:
    - {block: [debug: ], always: [import_tasks: lose.yml]}
    - meta: clear_host_errors
    - {name: Last, debug: }

- name: In a loop of includes
  hosts: a,b
  gather_facts: false
  vars: {lost: [b]}
  tasks:
    - {include_tasks: lose.yml, loop: [1, 2]}
    - meta: clear_host_errors
    - {name: Last, debug: }

- name: In a role
  hosts: a,b
  gather_facts: false
  vars: {lost: [b]}
  roles: [inner]
  tasks: [meta: clear_host_errors, {name: Last, debug: }]

- name: While facts are gathered
  hosts: a,b
  gather_subset: ['!all', '!min']
  vars: {ansible_connection: "{{ 'ssh' if inventory_hostname == 'b' else 'local' }}"}
  tasks: [meta: clear_host_errors, {name: Last, debug: }]

- name: Lost again on the way back
  hosts: all
  gather_facts: false
  pre_tasks:
    - {import_tasks: lose.yml, vars: {lost: [b, c]}}
    - {import_tasks: lose.yml, vars: {lost: [c]}}
    - meta: clear_host_errors
  tasks: [{name: Next, debug: }]
  post_tasks: [{name: Last, debug: }]

- name: Unless the play is ended
  hosts: a,b
  gather_facts: false
  vars: {lost: [b]}
  tasks: [import_tasks: lose.yml, meta: clear_host_errors, meta: end_play]

- {name: All are back, hosts: all, gather_facts: false, tasks: [debug: ]}
