- hosts: all
  gather_facts: false
  ignore_errors: true
  vars: {key: "{{ lookup('file', 'key') }}", ansible_async_dir: "{{ playbook_dir }}"}
  tasks:
    - name: With firstmatch, a later line does not count
      lineinfile: {path: first, line: c, insertafter: a, firstmatch: true}
    - name: BOF is a pattern for a block
      blockinfile: {path: block, block: x, insertafter: BOF}
    - name: A file with a slash is missing
      lineinfile: {path: first/, line: a, state: absent}
    - name: Check mode foresees a link's mode
      replace: {path: link, regexp: none, mode: "0600"}
      check_mode: true
    - name: Check mode of an INI file leaves out its mode
      community.general.ini_file: {path: ./ini, option: k, value: "1", mode: "0600"}
      check_mode: true
    - name: A condition holds for the lines before any section
      community.general.ini_file: {path: ./ini, option: k, state: absent, section_has_values: [{option: k, value: "2"}]}
    - name: An INI file must be UTF-8
      community.general.ini_file: {path: ./latin, option: k, value: "1"}
    - name: Its folder is made in any case
      community.general.ini_file: {path: new/ini, option: k, state: absent}
    - name: src with no state does not move a link to a folder
      file: {path: to-folder, src: target}
    - name: A touch that is only foreseen has no diff
      file: {path: touched, state: touch}
      check_mode: true
      diff: true
    - name: The first key of a kind is removed
      known_hosts: {path: ./known, name: one, key: "one {{ key }}", state: absent}
    - name: A missing file of hosts
      known_hosts: {path: ./unknown, name: one, key: "one {{ key }}"}
      diff: true
    - name: A folder holds no keys
      known_hosts: {path: folder, name: one, state: absent}
    - name: Of a repeated key the last counts
      ansible.posix.authorized_key: {user: root, path: ./authorized, key: "{{ key }}"}
      check_mode: true
    - name: A bad pattern ends the search of a path
      find: {paths: ., patterns: "*.txt", use_regex: true}
      register: found
    - name: Half a job's status
      async_status: {jid: job}
      register: job
    - name: Check mode does not look at the options of uri
      uri: {url: "http://127.0.0.1:{{ closed }}/", body: a, src: key}
      check_mode: true
    - name: Check mode of an archive
      community.general.archive: {path: [first, missing], dest: block}
      check_mode: true
      register: packed
    - debug: {msg: ["{{ found.skipped_paths }}", "{{ job.finished | bool }}", "{{ packed.dest_state }}"]}
