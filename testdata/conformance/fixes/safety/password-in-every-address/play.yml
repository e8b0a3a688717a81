# Whichever module fails, the password in an address stays out of the output, the report and the events.
- hosts: all
  gather_facts: false
  vars:
    site: "http://deploy:{{ lookup('env', 'KEY') }}@127.0.0.1:{{ closed }}"
  ignore_errors: true
  tasks:
    - git: {repo: "{{ site }}/app.git", dest: app}
    - git: {repo: "http://deploy:marker-as-written@127.0.0.1:{{ closed }}/app.git", dest: app}
    - git: {repo: "http://marker-0123456789abcdefghij@127.0.0.1:{{ closed }}/app.git", dest: app}
    - get_url: {url: "{{ site }}/f", dest: f, use_proxy: false}
    - get_url: {url: "file:///dev/null", checksum: "sha256:{{ site }}/sums", dest: f, use_proxy: false}
    - uri: {url: "{{ site }}/f", use_proxy: false}
    - unarchive: {src: "{{ site }}/f.tgz", dest: ., remote_src: true}
    - pip: {name: toy, extra_args: "--index-url {{ site }}/simple", executable: /bin/false}
    - subversion: {repo: "{{ site }}/r", dest: r, executable: /bin/false}
    - command: /no/such/program {{ site }}
    - debug: {msg: "{{ lookup('url', site, use_proxy=false) }}"}
    - shell: echo {{ site }}; exit 1
      register: own
      no_log: true
      failed_when: false
    - assert: {that: own.stdout == site}
      ignore_errors: false
    - set_fact: {copy: "{{ site }}"}
    - command: /bin/false {{ site }}
      when: copy | length > 0
      ignore_errors: false
