- vars:
    toys: toy plinth extra rival twin conf tower heir foe friend orphan
  block:
    - name: "reset for {{ c.n }}"
      shell: |
        set -e
        cd /srv/debs; dpkg --force-all --purge {{ toys }}; : >/var/lib/apt/extended_states
        for p in {{ c.has | default('') }}; do dpkg -i $p.deb; done
        sed -i '/^Package: toy$/,/^$/s/^Status: install ok installed/Status: install {{ c.status | default("ok installed") }}/' /var/lib/dpkg/status
        {{ c.pre | default('') }}
    - name: "{{ c.n }}"
      apt: "{{ c.args }}"
      check_mode: "{{ c.check is defined }}"
      register: r
      ignore_errors: true
    - shell: |
        (dpkg-query -W -f '${Package}=${Version}:${db:Status-Status}\n' {{ toys }} | grep -v not-installed
         apt-mark showauto {{ toys }} | sed 's/^/auto:/'; cat /srv/twin) 2>/dev/null | xargs
      register: s
    - debug:
        msg: "RESULT {{ c.n }}: failed={{ r is failed }} changed={{ c.any_change | default(r is changed) }} now=[{{ 'not compared' if c.mended is defined else s.stdout }}]"
    - name: Ansible leaves the package half done
      assert: {that: s.stdout == c.mended}
      when: c.mended is defined and recording is not defined
