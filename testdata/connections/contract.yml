# What every connection must do. It needs only a shell and busybox's tools on the host, and changes
# nothing outside a temporary folder. If other_user is set, the login must be able to become that user with su.
- name: The contract of a connection
  hosts: all:!absent
  gather_subset: ["!all", "!min", user, platform]
  vars:
    here: "{{ playbook_dir }}/out/{{ inventory_hostname }}"
    odd: "it's a \"b\" $HOME `c` \\ ü"
  tasks:
    - name: Make a file of all bytes, larger than any pipe or window
      shell: mkdir -p {{ here | quote }} && head -c 5000000 /dev/urandom > {{ here | quote }}/sent
      delegate_to: localhost
    - tempfile: {state: directory}
      register: there

    - name: A command gets its input, folder and environment, and gives its streams and status
      shell: cat; echo "$WORD" >&2; pwd; exit 3
      args: {chdir: "{{ there.path }}", stdin: "{{ odd }}"}
      environment: {WORD: "{{ odd }}"}
      register: command
      failed_when: command.rc != 3 or command.stdout_lines != [odd, there.path] or command.stderr != odd
    - name: The environment does not outlive its task
      shell: test -z "$WORD"
    - name: The facts are the login's
      command: id -u
      register: login
      failed_when: login.stdout | int != ansible_facts.user_uid or ansible_facts.user_id != expected_user | default(ansible_facts.user_id)

    - name: raw gives the output and the status, even one that a failed connection has
      raw: echo {{ odd | quote }}; exit 125
      register: raw
      failed_when: raw.rc != 125 or raw.stdout | trim != odd
    - script: greet.sh {{ odd | quote }}
      register: script
      failed_when: script.stdout | trim != 'hello ' ~ odd

    - copy: {src: "{{ here }}/sent", dest: "{{ there.path }}/a file", mode: "0640"}
    - copy: {src: "{{ here }}/sent", dest: "{{ there.path }}/a file", mode: "0640"}
      register: again
      failed_when: again is changed
    - fetch: {src: "{{ there.path }}/a file", dest: "{{ here }}/fetched", flat: true}
    - command: cmp {{ here | quote }}/sent {{ here | quote }}/fetched
      delegate_to: localhost

    - name: Check mode changes nothing
      copy: {content: text, dest: "{{ there.path }}/unmade"}
      check_mode: true
    - name: A module that runs in a child process works
      get_url: {url: "file://{{ there.path }}/a%20file", dest: "{{ there.path }}/got"}
    - find: {paths: "{{ there.path }}"}
      register: found
      failed_when: found.files | map(attribute='path') | map('basename') | sort != ['a file', 'got']

    - name: A background job is awaited
      shell: echo done
      async: 60
      poll: 1
      register: job
      failed_when: job.stdout != 'done'
      vars: {ansible_async_dir: "{{ there.path }}/jobs"}
    - name: A task ends at its timeout
      command: sleep 20
      timeout: 1
      register: slow
      ignore_errors: true
    - assert: {that: slow is failed, quiet: true}

    - meta: reset_connection
    - wait_for_connection: {timeout: 60}

    - name: become changes the user
      when: other_user is defined
      become: true
      become_method: su
      become_user: "{{ other_user }}"
      block:
        - command: id -un
          register: became
          failed_when: became.stdout != other_user
        - raw: id -un
          register: became
          failed_when: became.stdout | trim != other_user

    - file: {path: "{{ there.path }}", state: absent}

- name: A host that is not there is unreachable, with or without become
  hosts: absent
  gather_facts: false
  ignore_unreachable: true
  tasks:
    - ping:
      register: plain
    - ping:
      become: true
      become_user: nobody
      register: becoming
    - assert: {that: [plain is unreachable, becoming is unreachable], quiet: true}
