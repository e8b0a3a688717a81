- hosts: localhost
  gather_facts: false
  vars: {rc: 1, failed: true, changed: true, msg: text}
  tasks:
    - debug: var=rc
    - debug: var=failed
    - debug: var=changed
    - debug: var=msg
    - debug: var=ansible_facts
      vars: {ansible_facts: {shown: true}}
    - set_fact: {kept: true, cacheable: true}
    - debug: var=ansible_facts
      register: r
      failed_when: shown is defined
    - debug: var=r.ansible_facts
    - debug: {msg: "{{ shown is defined }} {{ ansible_facts.shown is defined }}"}
