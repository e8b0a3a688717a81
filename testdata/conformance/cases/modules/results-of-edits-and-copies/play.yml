- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: An edit reports the mode that it sets along with the content
      lineinfile: {path: edited, line: b, mode: "0600"}
      register: edit
    - name: No block still ends the last line
      blockinfile: {path: unended, state: absent}
    - name: A tree's result names no single file
      copy: {src: tree, dest: copied}
      register: tree
    - name: A tree is held to the checksum
      copy: {src: tree, dest: refused, checksum: "0000000000000000000000000000000000000000"}
    - name: A file that force keeps is not described
      copy: {content: new, dest: edited, force: false}
      register: kept
    - name: A hard link with no src
      file: {path: hard, state: hard}
      register: hard
    - name: An exclusive value takes the place of the condition's
      community.general.ini_file: {path: ./ini, section: s, option: a, value: "2", section_has_values: [{option: a, value: "1"}]}
    - name: A value with no option
      community.general.ini_file: {path: ./ini, section: s, value: "2"}
    - name: A section that is there twice
      yum_repository: {name: twice, description: new, baseurl: "file:///srv", reposdir: .}
    - name: Only the first key of a kind is replaced
      known_hosts: {path: ./known, name: one, key: "{{ lookup('file', 'key') }}"}
    - name: A script that is skipped need not exist
      script: {cmd: missing, creates: "{{ playbook_dir }}/edited"}
    - name: Fragments on the host have no diff
      assemble: {src: tree, dest: ./joined}
      diff: true
      register: joined
    - name: A folder behind a broken link is made
      fetch: {src: edited, dest: broken}
    - debug:
        msg: ["{{ edit.msg }}", "{{ tree.mode is defined }}", "{{ kept.checksum is defined }}", "{{ hard.src is none }}", "{{ joined.diff is defined }}"]
