- hosts: all
  gather_facts: false
  ignore_errors: true
  vars: {wrong: "0000000000000000000000000000000000000000"}
  tasks:
    - name: The keys of each kind of result
      copy: "{{ item.args }}"
      check_mode: "{{ item.check | default(false) }}"
      loop:
        - args: {src: one, dest: link}
        - args: {src: one, dest: link}
        - {args: {src: one, dest: link}, check: true}
        - args: {src: "{{ playbook_dir }}/one/", dest: same, checksum: "{{ wrong }}"}
        - {args: {content: x, dest: same, checksum: "{{ wrong }}"}, check: true}
        - args: {content: x, dest: private, mode: preserve, remote_src: true}
        - args: {src: one, dest: same, remote_src: true, force: false}
        - args: {src: one, dest: broken, remote_src: true, force: false}
        - {args: {src: one, dest: none/, remote_src: true}, check: true}
        - {args: {src: one, dest: none/one, remote_src: true}, check: true}
        - args: {src: tree/, dest: made, force: false, directory_mode: "0750"}
        - args: {src: tree, dest: new, remote_src: true}
      loop_control: {index_var: n, label: "{{ n }}"}
      register: copies
    - debug:
        msg: "{{ copies.results | rejectattr('failed') | map('intersect', ['path', 'src', 'md5sum', 'checksum', 'msg']) | map('sort') | map('join', ' ') | list }}"
    - name: Check mode sees that a file is in a tree's way
      copy: {src: tree, dest: one}
      check_mode: true
    - name: The diff of a hard link's mode
      copy: {src: one, dest: hard, mode: "0640"}
      diff: true
    - name: A backup comes before the validator
      copy: {content: x, dest: same, backup: true, validate: "false %s"}
    - name: A template with no delimiter
      template: {src: one, dest: plain}
    - name: Fragments from the controller, into a folder
      assemble: {src: parts, dest: real, remote_src: false, delimiter: "--\n"}
    - name: Fragments on the host, validated
      assemble: {src: parts, dest: ./joined, validate: "wc -l %s"}
      register: joined
    - fetch: {src: one, dest: fetched, flat: true}
      register: fetched
    - debug: {msg: ["{{ joined.validation.rc }}", "{{ fetched.file | default('none') }}"]}
