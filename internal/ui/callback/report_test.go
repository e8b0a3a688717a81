package callback

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/content/config"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/ui/console"
)

func lossOf(host string, line int, cause string) event.Loss {
	return event.Loss{Host: host, Failures: []*event.Failure{{Task: "join", At: diag.Pos{File: "site.yml", Line: line}, Cause: cause}}}
}

func reportText(t *testing.T, report *event.Report) string {
	return printed(t, config.Defaults(), func(c *console.Console) {
		printReport(c, report, offers{})
	})
}

func TestLossesAreGroupedByCause(t *testing.T) {
	var groups [][]string
	for _, group := range groupLosses([]event.Loss{
		lossOf("web", 1, "web (10.0.0.1) timed out after 31s"), lossOf("db", 1, "db (10.0.0.22) timed out after 30s"),
		lossOf("elsewhere", 2, "elsewhere (10.0.0.3) timed out after 30s"),
		lossOf("x1", 1, "the command ended with status 1"), lossOf("x2", 1, "the command ended with status 2"),
	}) {
		groups = append(groups, group.hosts)
	}
	assert.Equal(t, [][]string{{"web", "db"}, {"elsewhere"}, {"x1"}, {"x2"}}, groups)
}

// A short name can be part of the cause's own words.
func TestGroupingLeavesWordsThatHoldAHostsName(t *testing.T) {
	assert.Len(t, groupLosses([]event.Loss{lossOf("a", 1, "a disk is full"), lossOf("b", 1, "a disk is full")}), 1)
}

func TestReport(t *testing.T) {
	loss := lossOf("web", 7, "the command ended with status 1")
	first := loss.Failures[0]
	first.Delegate, first.Attempts, first.Item, first.Items = "master", 3, "eth0", 2
	first.Command, first.Output = "kubeadm\n  join", []string{"one", "two"}
	first.Why = []event.Reason{
		{Text: "role node", At: diag.Pos{File: "site.yml", Line: 2}},
		{Text: "joins", IsCondition: true, Settings: []event.Setting{{Name: "joins", Value: "True", At: diag.Pos{File: "all.yml", Line: 4}}}},
	}
	loss.Failures = append(loss.Failures, &event.Failure{
		Task: "undo", At: diag.Pos{File: "site.yml", Line: 9}, Handler: true, Unreachable: true, NoLog: true, Cause: "the host could not be reached",
	})
	assert.Equal(t, `FAILURE REPORT: 1 of 2 hosts lost **********************************************

web failed at the task 'join'
  where   site.yml:7, delegated to master, tried 3 times
  item    eth0 (and 1 more)
  cause   the command ended with status 1
  command kubeadm join
  output  one
          two
  why     role node  (site.yml:2)
            when joins
              joins = True  (all.yml:4)

  and then, while recovering, unreachable at the handler 'undo'
  where   site.yml:9
  cause   the host could not be reached
          (the details are hidden: the task is no_log, or uses a secret)

Stopped early: --fail-fast.
Not finished, through no fault of their own: db

To run these hosts again:
  again db,web
`, reportText(t, &event.Report{Losses: []event.Loss{loss}, Total: 2, Stopped: "--fail-fast", Unfinished: []string{"db"}}))
}

func TestLargeReportStaysShortAndNamesEveryHostOnce(t *testing.T) {
	report := &event.Report{Total: 100}
	for i := range 100 {
		report.Losses = append(report.Losses, lossOf(fmt.Sprintf("h%02d", i), 1+i%10, strings.Repeat(strings.Repeat("long ", 100)+"\n", 50)))
	}
	text, rerun, _ := strings.Cut(reportText(t, report), "  again ")
	assert.Contains(t, text, "h00, h10, h20, h30, h40, h50, h60 and 3 more failed at")
	assert.Equal(t, maxGroupsShown, strings.Count(text, "  where "))
	assert.Less(t, strings.Count(text, "\n"), 70)
	assert.Len(t, strings.Split(rerun, ","), 100)
}

type offers struct{}

func (offers) Resume(id string) string       { return "resume " + id }
func (offers) Limited(hosts []string) string { return "again " + strings.Join(hosts, ",") }

func TestReportKeepsFingerprintsAndWords(t *testing.T) {
	key, sum := "SHA256:"+strings.Repeat("aB3/", 11)[:43], "sha256:"+strings.Repeat("0123abcd", 8)
	for filler := 0; filler < 120; filler += 7 {
		words := strings.Repeat("lengthy ", filler)
		text := reportText(t, &event.Report{Total: 1, Losses: []event.Loss{lossOf("web", 1, words+"key "+key+": "+words+sum+" "+words+"end")}})
		assert.Contains(t, text, key)
		assert.Contains(t, text, sum)
		assert.NotRegexp(t, `\b(l|le|len|leng|lengt|length|engthy|ngthy|gthy|thy|hy|y)\b`, text)
		for line := range strings.Lines(text) {
			assert.LessOrEqual(t, len([]rune(line)), 251)
		}
	}
}
