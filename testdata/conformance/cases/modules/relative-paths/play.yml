# A path comes back as the task gave it, so that results can be compared with the playbook's own lists.
- hosts: all
  gather_facts: false
  tasks:
    - {find: {paths: "{{ item }}", recurse: true, depth: 1, file_type: any}, loop: [t, ./t/, t//s/.., $V/t, ln/, nowhere], register: found}
    - debug:
        msg: "{{ item.files | map(attribute='path') | sort | join(' ') }} / {{ item.skipped_paths | list | join }}"
      loop: "{{ found.results }}"
      loop_control: {label: "{{ item.item }}"}
    - {stat: {path: ./t/../t/l}, register: stat}
    - {file: {path: n/m/, state: directory}, register: folder}
    - {file: {path: ln, state: directory}, register: followed}
    - {file: {path: k, src: t/a.log, state: hard}, register: hard}
    - {copy: {content: x, dest: bare}, register: written}
    - {copy: {content: x, dest: bare}, register: kept}
    - {copy: {src: t/s, dest: n, remote_src: true}, register: tree}
    - {template: {src: t/a.log, dest: n/}, register: template}
    - {assemble: {src: $V/t, dest: n/joined}, register: joined}
    - {lineinfile: {path: t/l, line: more, backup: true}, register: line}
    - {ini_file: {path: n/i.ini, option: a, value: b}, register: ini}
    - {wait_for: {path: t/a.log}, register: waited}
    - {fetch: {src: t/a.log, dest: ln/got, flat: true}, register: fetched}
    - debug:
        msg:
          - "{{ stat.stat.path }} {{ stat.stat.lnk_source | replace(playbook_dir, 'HERE') }}"
          - "{{ folder.path }} {{ followed.path | replace(playbook_dir, 'HERE') }} {{ hard.dest }} {{ hard.src }}"
          - "{{ written.dest }} {{ kept.dest }} {{ tree.dest }} {{ tree.src }} {{ template.dest }} {{ joined.src }} {{ joined.dest }}"
          - "{{ line.backup[:4] }} {{ ini.path }} {{ waited.path }} {{ fetched.dest | replace(playbook_dir, 'HERE') }}"
