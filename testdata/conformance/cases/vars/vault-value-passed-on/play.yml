# Which operations leave a vaulted value one that to_yaml writes encrypted.
- hosts: localhost
  gather_facts: false
  vars: {alias: '{{ nested }}'}
  tasks:
    - set_fact: {stored: '{{ nested }}'}
    - include_vars: {file: secrets.yml, name: included}
    - debug:
        msg:
          - "{{ 'otter' in (nested | to_json(vault_to_text=False)) }}"
          - "{{ 'otter' in (nested | combine(nested, recursive=True) | to_yaml) }}"
          - "{{ 'otter' in ([word] | to_yaml) }}"
          - "{{ 'otter' in ((word ~ '') | to_yaml) }}"
          - "{{ 'otter' in ((word + '') | to_yaml) }}"
          - "{{ 'otter' in (word | string | to_yaml) }}"
          - "{{ 'otter' in (word | trim | to_yaml) }}"
          - "{{ 'otter' in (word | default('x') | to_yaml) }}"
          - "{{ 'otter' in (alias | to_yaml) }}"
          - "{{ 'otter' in (stored | to_yaml) }}"
          - "{{ 'otter' in (nested | dict2items | to_nice_yaml) }}"
          - "{{ 'otter' in (nested.list | first | to_yaml) }}"
          - "{{ 'otter' in (nested.list | join | to_yaml) }}"
          - "{{ 'otter' in (word[0:] | to_yaml) }}"
          - "{{ 'otter' in (word.strip() | to_yaml) }}"
          - "{{ 'otter' in (word.split(',') | to_yaml) }}"
          - "{{ 'otter' in (nested.list | map('lower') | list | to_yaml) }}"
          - "{{ 'otter' in (hostvars.localhost.nested | to_yaml) }}"
          - "{{ 'otter' in (lookup('vars', 'word') | to_yaml) }}"
          - "{{ 'otter' in ('otter' | to_yaml) }}"
          - "{{ 'otter' in (true | ternary(word, 1) | to_yaml) }}"
          - "{{ 'otter' in (word | quote | to_yaml) }}"
          - "{{ 'otter' in (included | to_yaml) }}"
    - debug: {msg: "{{ 'otter' in (item | to_yaml) }}"}
      loop: '{{ nested.list }}'
