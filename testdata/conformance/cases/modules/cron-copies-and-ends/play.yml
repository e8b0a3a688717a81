# A variable that is there twice, what is left when the last entry goes, and blank lines at the end.
- hosts: all
  gather_facts: false
  tasks:
    - cron:
        cron_file: "{{ playbook_dir }}/out/{{ item.0 }}"
        user: root
        name: "{{ item.1 }}"
        env: "{{ item.1 == 'A' }}"
        job: "{{ item.2 or omit }}"
        state: "{{ 'present' if item.2 else 'absent' }}"
      loop:
        - [update, A, x]
        - [remove, A, ""]
        - [met, A, "1"]
        - [last-variable, A, ""]
        - [last-job, job, ""]
        - [blank-end, job, x]
        - [nameless, job, x]
        - [blank, job, ""]
      register: r
    - debug: {msg: "{{ [item.jobs | default('none'), item.envs | default('none'), item.state | default('none')] }}"}
      loop: "{{ r.results }}"
      loop_control: {label: "{{ item.item.0 }}"}
