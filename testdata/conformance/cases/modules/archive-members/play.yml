- hosts: all
  gather_facts: false
  tasks:
    - name: A pattern does not match the folders above a tar file's members
      archive: {path: ./data/s, dest: linked.tgz, exclusion_patterns: ["*data*"]}
      register: packed
    - debug: {msg: "{{ packed.archived | sort | join(' ') }} from {{ packed.arcroot }} in {{ packed.dest }}"}
    - {name: A zip file holds what a link leads to, archive: {path: data/s/, dest: a.zip, format: zip}}
    - {name: Brackets are no glob, archive: {path: "data/s/[t]op", dest: b.tgz, remove: true}}
