- name: "reset for {{ c.n }}"
  shell: |
    set -e
    rm -rf /var/lib/dnf/history* /etc/dnf/modules.d/*; rpm -qa | xargs -r rpm -e --nodeps
    for p in {{ c.has | default('') }}; do rpm -i /srv/rpms/noarch/$p-1.noarch.rpm; done
    {{ c.pre | default('') }}
- name: "{{ c.n }}"
  dnf: "{{ {'use_backend': 'dnf4', 'disable_gpg_check': true} | combine(c.args) }}"
  loop: "{{ [true, false] if c.check is defined else [false] }}"
  check_mode: "{{ item }}"
  register: r
  ignore_errors: true
- shell: (rpm -qa --qf '%{NEVR}\n' | sort; grep -rh '^stream=.' /etc/dnf/modules.d) | xargs
  register: s
- debug:
    msg: >-
      RESULT {{ c.n }}: failed={{ r is failed }} changed={{ r is changed }} now=[{{ s.stdout }}]
      {{- ' foreseen=' ~ r.results[0].results | select('search', '^(Installed|Removed): ') | sort if c.check is defined else '' }}
