package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/value"
)

var (
	bannerLine   = regexp.MustCompile(`^(PLAY RECAP|NO MORE HOSTS LEFT|(?:PLAY|TASK|RUNNING HANDLER) \[.*\]) \*+$`)
	statusLine   = regexp.MustCompile(`^(ok|changed|skipping|fatal|failed): \[([^\]]+)\](.*)$`)
	recapLine    = regexp.MustCompile(`^\S+\s+: ok=\d+`)
	retryLine    = regexp.MustCompile(`^FAILED - RETRYING: \[([^\]]+)\]`)
	includedLine = regexp.MustCompile(`^included: (\S+) for (.*?)( => \(item=.*\))?$`)
)

// transcript reduces a run's output to what two programs must agree on: banners, each host's
// outcome with the results it shows, retries, includes, the recap, and lines that start with CHECK.
// Hosts are sorted within a task, and the wording of failures is left out.
func transcript(stdout string) []string {
	type row struct{ host, text string }
	var out []string
	var task []row
	flush := func(heading ...string) {
		slices.SortStableFunc(task, func(a, b row) int { return cmp.Compare(a.host, b.host) })
		for _, r := range task {
			out = append(out, "  "+r.text)
		}
		out, task = append(out, heading...), nil
	}
	ownHost := func(label string) string { return strings.Split(label, " -> ")[0] }
	lines := strings.Split(stdout, "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if m := bannerLine.FindStringSubmatch(line); m != nil {
			flush(m[1])
		} else if m := statusLine.FindStringSubmatch(line); m != nil {
			payload := ""
			if end := slices.Index(lines[i:], "}"); strings.HasSuffix(line, " => {") && end > 0 {
				payload, i = "{\n"+strings.Join(lines[i+1:i+end+1], "\n"), i+end
			}
			task = append(task, row{ownHost(m[2]), outcome(m[1], m[2], m[3], payload)})
		} else if line == "...ignoring" && len(task) > 0 {
			task[len(task)-1].text += " ...ignoring"
		} else if m := retryLine.FindStringSubmatch(line); m != nil {
			task = append(task, row{ownHost(m[1]), "retrying: [" + m[1] + "]"})
		} else if m := includedLine.FindStringSubmatch(line); m != nil {
			hosts := strings.Join(slices.Sorted(strings.SplitSeq(m[2], ", ")), ", ")
			task = append(task, row{"~" + hosts, "included: " + m[1] + " for " + hosts + m[3]})
		} else if recapLine.MatchString(line) {
			task = append(task, row{strings.Fields(line)[0], strings.Join(strings.Fields(line), " ")})
		} else if line == "skipping: no hosts matched" {
			task = append(task, row{"", line})
		} else if strings.HasPrefix(line, "CHECK ") {
			flush(strings.TrimRight(line, " \t\r"))
		}
	}
	flush()
	return out
}

func outcome(word, host, rest, payload string) string {
	switch {
	case word == "fatal" && strings.Contains(rest, "UNREACHABLE!"):
		return "fatal: [" + host + "] UNREACHABLE"
	case word == "fatal":
		return "fatal: [" + host + "] FAILED"
	case word == "failed":
		return "failed: [" + host + "]" + strings.Split(rest, ") => {")[0] + ")"
	case payload == "":
		return word + ": [" + host + "]" + strings.TrimRight(rest, " ")
	}
	if shown, err := value.ParseJSON(payload); err == nil {
		payload = value.JSON(shown, value.JSONStyle{SortKeys: true})
	}
	return word + ": [" + host + "]" + strings.TrimRight(strings.TrimSuffix(rest, " => {"), " ") + " => " + payload
}
