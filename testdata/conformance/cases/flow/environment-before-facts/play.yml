- hosts: all
  gather_subset: ['!all', '!min', env]
  environment:
    SHADE: teal
    LATER: "{{ ansible_env.HOME }}"
  tasks:
    - debug: {msg: "{{ [ansible_facts.env.SHADE | default('none'), ansible_facts.env.LATER is defined] }}"}
