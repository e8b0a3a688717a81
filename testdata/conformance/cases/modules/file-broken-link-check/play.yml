# In check mode a broken link counts as missing, so any owner or mode is a change, and so is packing it.
- hosts: localhost
  gather_facts: false
  tasks:
    - file: {path: out, owner: "{{ me }}", recurse: true}
    - file: {path: out, recurse: true}
    - community.general.archive: {path: out/broken}
    - file: {path: out/broken, src: nowhere, state: link, force: true, follow: false, owner: "{{ me }}"}
    - file: {path: out/broken, src: nowhere, state: link, force: true, follow: false, mode: "0777"}
    - file: {path: out/broken, src: nowhere, state: link, force: true, follow: false}
    - file: {path: out/broken, src: nowhere, state: link, force: true, owner: "{{ me }}"}
