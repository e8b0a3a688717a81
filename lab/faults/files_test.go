//go:build lab

package faults

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATarOnAFullDiskLeavesTheOldFile(t *testing.T) {
	h := newHost(t)
	h.write("site.yml", `
- hosts: all
  gather_facts: false
  tasks: [{unarchive: {src: /srv/control/a.tgz, dest: /srv/managed, remote_src: true}}]`)
	h.root(`cd /srv/control; head -c 4M /dev/urandom | tee large > new; tar czf a.tgz large new
		echo old > /srv/managed/large; chown guest /srv/managed/large; ` + each("/srv/managed", nearlyFull))
	printed, status := h.start()()
	assert.Equal(t, statusFailed, status, printed)
	assert.Equal(t, "old\nfiller\nlarge", h.root("cd /srv/managed; cat large; ls -A"))
}

func TestAccountsAndRunsThatEditOneFileLoseNothing(t *testing.T) {
	h := newHost(t)
	h.write("site.yml", `
- hosts: all
  gather_facts: false
  tasks:
    - lineinfile: {path: /srv/managed/lines, line: "{{ run }} {{ item }}", create: true}
      loop: "{{ range(100) | list }}"
    - cron: {user: guest, name: "{{ run }} {{ item }}", job: "true {{ run }} {{ item }}"}
      loop: "{{ range(10) | list }}"`)
	h.root("apt-get update; apt-get install -y cron")
	t.Cleanup(func() { h.root("crontab -r -u guest") })
	var waits []func() (string, int)
	for _, run := range []string{"run=a", "run=b", "run=c ansible_user=root", "run=d ansible_user=root"} {
		waits = append(waits, h.start("-e", run))
	}
	for _, wait := range waits {
		printed, status := wait()
		assert.Zero(t, status, printed)
	}
	assert.Equal(t, "400\n40\nlines", h.root("wc -l < /srv/managed/lines; crontab -l -u guest | grep -c true; ls -A /srv/managed"))
}
