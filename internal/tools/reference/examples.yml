# The examples of the native modules, each under its short name. A test holds them to the modules' options.

## authorized_key
- name: Let Ada log in with her key
  ansible.posix.authorized_key:
    user: ada
    key: "{{ lookup('file', 'keys/ada.pub') }}"

## group
- name: Make a system group for the service
  ansible.builtin.group:
    name: ledger
    system: true

## user
- name: Make an account that can use sudo
  ansible.builtin.user:
    name: ada
    shell: /bin/bash
    groups: [sudo]
    append: true

- name: Remove an account with its home
  ansible.builtin.user:
    name: intern
    state: absent
    remove: true

## async_status
- name: Wait for a task that was started with async and registered as backup
  ansible.builtin.async_status:
    jid: "{{ backup.ansible_job_id }}"
  register: job
  until: job.finished
  retries: 60
  delay: 10

## command
- name: Set up the database once
  ansible.builtin.command:
    argv: [/opt/ledger/bin/init, --data, /var/lib/ledger]
    creates: /var/lib/ledger/VERSION

- name: Read the version, which changes nothing
  ansible.builtin.command:
    cmd: /opt/ledger/bin/ledger --version
  register: version
  changed_when: false

## ping
- name: See that the host can run tasks
  ansible.builtin.ping:

## raw
- name: Ask a host for which gplay has no agent
  ansible.builtin.raw: uname -sm

## script
- name: Run a script from the role's files folder, once
  ansible.builtin.script:
    cmd: make-keys.sh --bits 4096
    creates: /etc/ledger/key.pem

## shell
- name: Count the errors in today's log
  ansible.builtin.shell:
    cmd: grep ERROR today.log | wc -l
    chdir: /var/log/ledger
  register: errors
  changed_when: false

## add_host
- name: Add the new machine for the next play
  ansible.builtin.add_host:
    name: web4
    groups: [web]
    ansible_host: 192.0.2.14

## assert
- name: Refuse a host that is too small
  ansible.builtin.assert:
    that: [ansible_facts.memtotal_mb >= 2048]
    fail_msg: The service needs 2 GB of memory.

## debug
- name: Show a variable
  ansible.builtin.debug:
    var: ansible_facts.distribution

- name: Say something only under -v
  ansible.builtin.debug:
    msg: The port is {{ ledger_port }}.
    verbosity: 1

## fail
- name: Stop where there is no licence
  ansible.builtin.fail:
    msg: Set ledger_licence first.
  when: ledger_licence is undefined

## group_by
- name: Make a group for each distribution
  ansible.builtin.group_by:
    key: os_{{ ansible_facts.distribution }}

## import_playbook
- name: Set up the databases first
  ansible.builtin.import_playbook: databases.yml

## import_role
- name: Add the role's tasks here
  ansible.builtin.import_role:
    name: ledger
  vars: {ledger_port: 8443}

## import_tasks
- name: Add the firewall's tasks, with a tag for all of them
  ansible.builtin.import_tasks:
    file: firewall.yml
  tags: [firewall]

## include_role
- name: Make one site for each name
  ansible.builtin.include_role:
    name: nginx
    tasks_from: site
  loop: [shop, blog]

## include_tasks
- name: Run the tasks for this family of systems
  ansible.builtin.include_tasks:
    file: "{{ ansible_facts.os_family }}.yml"

## include_vars
- name: Load the variables for this family of systems
  ansible.builtin.include_vars:
    file: "{{ ansible_facts.os_family }}.yml"

## meta
- name: Run the notified handlers now
  ansible.builtin.meta: flush_handlers

## pause
- name: Let the cache warm up
  ansible.builtin.pause:
    seconds: 30

## set_fact
- name: Remember the address for later tasks
  ansible.builtin.set_fact:
    ledger_url: https://{{ inventory_hostname }}:8443

## set_stats
- name: Hand the release to the next job of a workflow
  ansible.builtin.set_stats:
    data: {release: 4.2.0}

## validate_argument_spec
- name: Check that the port is a number
  ansible.builtin.validate_argument_spec:
    argument_spec:
      ledger_port: {type: int, required: true}

## gather_facts
- name: Gather facts in a play that began without them
  ansible.builtin.gather_facts:

## getent
- name: Look up an account, into ansible_facts.getent_passwd
  ansible.builtin.getent:
    database: passwd
    key: ledger

## mount_facts
- name: Learn of the NFS mounts
  ansible.builtin.mount_facts:
    fstypes: [nfs, nfs4]

## setup
- name: Read the network's facts again
  ansible.builtin.setup:
    gather_subset: ["!all", network]

## acl
- name: Let the auditors read the logs
  ansible.posix.acl:
    path: /var/log/ledger
    etype: group
    entity: audit
    permissions: rx
    state: present

## archive
- name: Pack the settings
  community.general.archive:
    path: /etc/ledger
    dest: /var/backups/ledger.tar.gz
    format: gz

## assemble
- name: Join the fragments into one file
  ansible.builtin.assemble:
    src: /etc/ledger/rules.d
    dest: /etc/ledger/rules.conf
    mode: "0644"

## blockinfile
- name: Keep the cluster's names in /etc/hosts
  ansible.builtin.blockinfile:
    path: /etc/hosts
    block: |
      192.0.2.11 db1
      192.0.2.12 db2

## copy
- name: Install a sudoers file, if visudo accepts it
  ansible.builtin.copy:
    src: ledger.sudoers
    dest: /etc/sudoers.d/ledger
    mode: "0440"
    validate: visudo -cf %s

- name: Write a short file
  ansible.builtin.copy:
    content: "production\n"
    dest: /etc/stage
    mode: "0644"

## fetch
- name: Bring each host's log to the controller
  ansible.builtin.fetch:
    src: /var/log/ledger/today.log
    dest: logs/{{ inventory_hostname }}.log
    flat: true

## file
- name: Make a private folder
  ansible.builtin.file:
    path: /var/lib/ledger
    state: directory
    owner: ledger
    mode: "0700"

- name: Point a link at the new release
  ansible.builtin.file:
    path: /opt/ledger/current
    src: /opt/ledger/4.2.0
    state: link

## find
- name: Find the logs that are over four weeks old
  ansible.builtin.find:
    paths: [/var/log/ledger]
    patterns: ["*.log"]
    age: 4w
  register: old_logs

## ini_file
- name: Set one key
  community.general.ini_file:
    path: /etc/ledger/ledger.ini
    section: server
    option: port
    value: "8443"
    mode: "0644"

## lineinfile
- name: Forbid passwords, whatever the line said before
  ansible.builtin.lineinfile:
    path: /etc/ssh/sshd_config
    regexp: ^#?PasswordAuthentication
    line: PasswordAuthentication no
    validate: sshd -t -f %s

## replace
- name: Move every URL to the new domain
  ansible.builtin.replace:
    path: /etc/ledger/peers.conf
    regexp: \.example\.com\b
    replace: .example.org

## slurp
- name: Read a file, for use as token.content | b64decode
  ansible.builtin.slurp:
    src: /etc/ledger/token
  register: token
  no_log: true

## stat
- name: See whether it is installed, for use as program.stat.exists
  ansible.builtin.stat:
    path: /opt/ledger/bin/ledger
    get_checksum: false
  register: program

## synchronize
- name: Mirror the site, and remove what is no longer in it
  ansible.posix.synchronize:
    src: public/
    dest: /srv/www/
    delete: true

## tempfile
- name: Make a folder to work in, for use as work.path
  ansible.builtin.tempfile:
    state: directory
    prefix: ledger-
  register: work

## template
- name: Write the settings, and restart if they changed
  ansible.builtin.template:
    src: ledger.ini.j2
    dest: /etc/ledger/ledger.ini
    owner: ledger
    mode: "0640"
  notify: Restart ledger

## unarchive
- name: Unpack an archive that is on the host
  ansible.builtin.unarchive:
    src: /var/cache/ledger-4.2.0.tar.gz
    remote_src: true
    dest: /opt/ledger
    creates: /opt/ledger/4.2.0

## get_url
- name: Download a release, and check it
  ansible.builtin.get_url:
    url: https://example.org/ledger-4.2.0.tar.gz
    checksum: sha256:https://example.org/SHA256SUMS
    dest: /var/cache/ledger-4.2.0.tar.gz
    mode: "0644"

## git
- name: Check out a tag, without its history
  ansible.builtin.git:
    repo: https://example.org/ledger.git
    dest: /opt/ledger/src
    version: v4.2.0
    depth: 1

## known_hosts
- name: Trust the git server's key
  ansible.builtin.known_hosts:
    name: git.example.org
    key: "{{ lookup('file', 'keys/git.known_hosts') }}"
    path: /etc/ssh/ssh_known_hosts

## uri
- name: Wait until the service is healthy
  ansible.builtin.uri:
    url: http://localhost:8080/health
  register: health
  until: health.status == 200
  retries: 30
  delay: 2

- name: Send JSON
  ansible.builtin.uri:
    url: http://localhost:8080/accounts
    method: POST
    body_format: json
    body: {name: cash}
    status_code: [201, 409]

## wait_for
- name: Wait for the port to open
  ansible.builtin.wait_for:
    port: 5432
    timeout: 60

## wait_for_connection
- name: Wait for a new machine to take logins
  ansible.builtin.wait_for_connection:
    timeout: 300

## apt
- name: Install packages, from lists that are at most an hour old
  ansible.builtin.apt:
    name: [nginx, curl]
    update_cache: true
    cache_valid_time: 3600

## apt_key
- name: Put a signing key in a keyring of its own
  ansible.builtin.apt_key:
    url: https://example.org/apt/key.asc
    keyring: /etc/apt/keyrings/example.gpg

## apt_repository
- name: Add a source
  ansible.builtin.apt_repository:
    repo: deb [signed-by=/etc/apt/keyrings/example.gpg] https://example.org/apt stable main
    filename: example

## deb822_repository
- name: Add a source with its key
  ansible.builtin.deb822_repository:
    name: example
    uris: [https://example.org/apt]
    suites: [stable]
    components: [main]
    signed_by: https://example.org/apt/key.asc

## debconf
- name: Answer a package's question before it is asked
  ansible.builtin.debconf:
    name: postfix
    question: postfix/mailname
    vtype: string
    value: example.org

## dnf
- name: Install packages
  ansible.builtin.dnf:
    name: [nginx, curl]
    state: present

## dnf5
- name: Apply the security updates
  ansible.builtin.dnf5:
    name: ["*"]
    state: latest
    security: true

## dpkg_selections
- name: Keep a package at its version
  ansible.builtin.dpkg_selections:
    name: kubelet
    selection: hold

## helm
- name: Install a chart
  kubernetes.core.helm:
    release_name: ledger
    release_namespace: finance
    create_namespace: true
    chart_ref: example/ledger
    release_values: {replicas: 2}

## helm_repository
- name: Add a repository of charts
  kubernetes.core.helm_repository:
    repo_name: example
    repo_url: https://example.org/charts

## package
- name: Install with the host's own package manager
  ansible.builtin.package:
    name: [git, rsync]
    state: present

## package_facts
- name: List what is installed, into ansible_facts.packages
  ansible.builtin.package_facts:
    manager: [auto]

## pip
- name: Install an application's libraries in an environment of its own
  ansible.builtin.pip:
    requirements: /opt/ledger/requirements.txt
    virtualenv: /opt/ledger/venv
    virtualenv_command: python3 -m venv

## rpm_key
- name: Trust a signing key
  ansible.builtin.rpm_key:
    key: https://example.org/rpm/key.asc

## subversion
- name: Check out one revision
  ansible.builtin.subversion:
    repo: https://example.org/svn/ledger/trunk
    dest: /opt/ledger/src
    revision: "1204"

## yum
- name: Remove a package
  ansible.builtin.yum:
    name: [telnet]
    state: absent

## yum_repository
- name: Add a repository
  ansible.builtin.yum_repository:
    name: example
    description: Example's packages
    baseurl: [https://example.org/rpm/$releasever]
    gpgcheck: true
    gpgkey: [https://example.org/rpm/key.asc]

## zypper
- name: Install a package, from fresh lists
  community.general.zypper:
    name: [nginx]
    update_cache: true

## service
- name: Run a service now and at each boot
  ansible.builtin.service:
    name: nginx
    state: started
    enabled: true

## service_facts
- name: List the services, into ansible_facts.services
  ansible.builtin.service_facts:

## systemd_service
- name: Restart a service whose unit has changed
  ansible.builtin.systemd_service:
    name: ledger
    state: restarted
    daemon_reload: true

## sysvinit
- name: Start a service that has only an init script
  ansible.builtin.sysvinit:
    name: ledger
    state: started
    enabled: true

## alternatives
- name: Choose the editor
  community.general.alternatives:
    name: editor
    path: /usr/bin/vim.basic

## cron
- name: Back up each night
  ansible.builtin.cron:
    name: ledger backup
    job: /opt/ledger/bin/backup
    user: ledger
    hour: "2"
    minute: "30"

## expect
- name: Answer an installer's questions
  ansible.builtin.expect:
    command: /opt/ledger/bin/install
    responses:
      Accept the licence: "yes"
    creates: /etc/ledger

## hostname
- name: Name the host as the inventory does
  ansible.builtin.hostname:
    name: "{{ inventory_hostname_short }}"

## iptables
- name: Let HTTPS in
  ansible.builtin.iptables:
    chain: INPUT
    protocol: tcp
    destination_port: "443"
    jump: ACCEPT

## locale_gen
- name: Make a locale
  community.general.locale_gen:
    name: [en_GB.UTF-8]

## modprobe
- name: Load a module now and at each boot
  community.general.modprobe:
    name: br_netfilter
    persistent: present

## mount
- name: Mount a disk now and at each boot
  ansible.posix.mount:
    path: /var/lib/ledger
    src: LABEL=ledger
    fstype: ext4
    opts: noatime
    state: mounted

## pam_limits
- name: Let the service open more files
  community.general.pam_limits:
    domain: ledger
    limit_type: "-"
    limit_item: nofile
    value: "65536"

## reboot
- name: Reboot, and wait up to a quarter of an hour
  ansible.builtin.reboot:
    reboot_timeout: 900

## seboolean
- name: Let the web server reach its back end
  ansible.posix.seboolean:
    name: httpd_can_network_connect
    state: true
    persistent: true

## selinux
- name: Enforce the policy
  ansible.posix.selinux:
    policy: targeted
    state: enforcing

## sysctl
- name: Forward packets now and after each boot
  ansible.posix.sysctl:
    name: net.ipv4.ip_forward
    value: "1"
    sysctl_file: /etc/sysctl.d/90-forward.conf

## timezone
- name: Keep the clock in UTC
  community.general.timezone:
    name: Etc/UTC
