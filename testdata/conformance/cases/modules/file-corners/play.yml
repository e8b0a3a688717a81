# Corners of the file modules: links in the way, unended lines, and results that playbooks read.
- hosts: all
  gather_facts: false
  vars:
    out: "{{ playbook_dir }}/out"
  tasks:
    - name: a file in place of a link takes nothing from its target
      copy: {dest: "{{ out }}/{{ item }}", content: new}
      loop: [link, masked]
    - name: without force a broken link stays
      copy: {dest: "{{ out }}/broken", content: new, force: false}
    - name: an empty block still creates the file
      blockinfile: {path: "{{ out }}/empty", block: "", create: true}
      loop: [first, again]
    - name: a block after an unended line
      blockinfile: {path: "{{ out }}/unended-1", block: x}
    - name: a block that has lost its end
      blockinfile: {path: "{{ out }}/half-block", block: z}
    - name: an unended line
      lineinfile: {path: "{{ out }}/unended-2", line: b}
    - name: an unended line by pattern
      lineinfile: {path: "{{ out }}/unended-3", line: b, regexp: ^b}
    - name: the line is there, though not where it would go
      lineinfile: {path: "{{ out }}/abc", line: c, regexp: ^z, insertbefore: ^b}
    - name: values that are no text, or empty
      community.general.ini_file: {path: "{{ out }}/settings", section: s, option: "{{ item.0 }}", value: "{{ item.1 }}"}
      loop: [[b, true], [c, ""]]
    - name: a directory with no name
      file: {path: "", state: directory}
      ignore_errors: true
    - name: a bad mode
      file: {path: "{{ out }}/abc", mode: u=foo}
      register: bad_mode
      ignore_errors: true
    - name: an alias wins
      stat: {dest: "{{ out }}/nothing", path: "{{ out }}/abc"}
      register: aliased
    - name: assemble has one diff
      assemble: {src: out/parts, dest: "{{ out }}/whole", remote_src: false}
      diff: true
      register: assembled
    - name: known_hosts always has one
      known_hosts: {path: "{{ out }}/hosts", name: a.example, state: absent}
      register: known
    - name: a source that is no text
      fetch: {src: [1, 2], dest: "{{ out }}"}
      register: fetched
      ignore_errors: true
    - debug:
        msg: ["{{ bad_mode.details }}", "{{ aliased.stat.exists }}", "{{ assembled.diff.after }}", "{{ known.diff.after }}", "{{ 'Invalid type' in fetched.msg }}"]
