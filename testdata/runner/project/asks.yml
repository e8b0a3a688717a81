- hosts: one
  gather_facts: false
  vars_prompt:
    - {name: release, prompt: "Which {{ 'release' }}", default: 7, private: false}
