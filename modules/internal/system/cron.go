package system

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/host/overlay"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type cronArgs struct {
	Name         string `arg:"name,required" doc:"Names the job, in a comment above it, or the variable."`
	Job          string `arg:"job,aliases=value" doc:"The command, or the variable's value."`
	State        string `arg:"state,choices=absent|present,default=present" doc:"Whether the entry exists."`
	User         string `arg:"user" doc:"Whose table it is or, with cron_file, whom the job runs as."`
	CronFile     string `arg:"cron_file" doc:"A file to use in place of a user's table, in /etc/cron.d if relative. It is removed once empty."`
	Minute       string `arg:"minute,default=*" doc:"The minutes at which the job runs."`
	Hour         string `arg:"hour,default=*" doc:"The hours."`
	Day          string `arg:"day,aliases=dom,default=*" doc:"The days of the month."`
	Month        string `arg:"month,default=*" doc:"The months."`
	Weekday      string `arg:"weekday,aliases=dow,default=*" doc:"The days of the week."`
	SpecialTime  string `arg:"special_time,choices=annually|daily|hourly|monthly|reboot|weekly|yearly" doc:"A named time, in place of those five."`
	Disabled     bool   `arg:"disabled" doc:"Keep the job commented out."`
	Env          bool   `arg:"env" doc:"Manage a variable rather than a job."`
	InsertAfter  string `arg:"insertafter" doc:"The variable that a new one follows. By default it goes first."`
	InsertBefore string `arg:"insertbefore" doc:"The variable that a new one precedes."`
	Backup       bool   `arg:"backup" doc:"Copy the table to a temporary file before changing it."`
}

func cronModule() *kit.Module {
	return kit.Define(kit.Info{
		Name: "ansible.builtin.cron", Summary: "Keeps a job or a variable in a cron table.",
		Returns:           kit.WithToolKeys("jobs", "envs", "backup_file", "cron_file", "state"),
		MutuallyExclusive: [][]string{{"insertafter", "insertbefore"}},
		Traits:            spec.Overlaid,
	}, cron)
}

// jobMark is Ansible's, so that either program finds the other's jobs.
const jobMark = "#Ansible: "

func (args *cronArgs) schedule() string {
	return strings.Join([]string{args.Minute, args.Hour, args.Day, args.Month, args.Weekday}, " ")
}

func (args *cronArgs) validate(t *kit.Task) error {
	present := args.State == "present"
	switch {
	case args.CronFile == "/etc/crontab":
		return kit.Failf("Will not manage /etc/crontab via cron_file, see documentation.")
	case args.SpecialTime != "" && args.schedule() != "* * * * *":
		return kit.Failf("You must specify time and date fields or special time.")
	case present && !t.Given("job"):
		return kit.Failf("You must specify 'job' to install a new cron job or variable")
	case present && args.CronFile != "" && args.User == "" && !args.Env:
		return kit.Failf("To use cron_file=... parameter you must specify user=... as well")
	case present && !args.Env && args.InsertAfter+args.InsertBefore != "":
		return kit.Failf("Insertafter and insertbefore parameters are valid only with env=yes")
	case args.Env && strings.Contains(args.Name, " "):
		return kit.Failf("Invalid name for environment variable")
	}
	if args.Job = strings.Trim(args.Job, "\r\n"); strings.ContainsAny(args.Job, "\r\n") {
		t.Warnf("Job should not contain line breaks")
	}
	return nil
}

func cron(ctx context.Context, t *kit.Task, args *cronArgs) (kit.Result, error) {
	if err := args.validate(t); err != nil {
		return nil, err
	}
	table, result := crontab{t, args.User, ""}, kit.Result{}
	if args.CronFile != "" {
		table.path, result["cron_file"] = sys.Join("/etc/cron.d", t.Environ.ExpandPath(args.CronFile)), args.CronFile
	}
	edit, err := t.Edit(ctx, table.name(ctx), func() (string, error) { return table.read(ctx) })
	if err != nil {
		return nil, err
	}
	before := edit.Text
	lines := kit.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(before))
	unedited := kit.JoinLines(lines)
	if !args.Env {
		lines = args.editJob(lines)
	} else if lines, err = args.editVariable(lines); err != nil {
		return nil, err
	}
	var jobs, variables []string
	for _, line := range lines {
		if name, isMark := strings.CutPrefix(line, jobMark); isMark {
			jobs = append(jobs, name)
		} else if name, _, found := strings.Cut(line, "="); found && name != "" && !strings.ContainsAny(name, " \t") {
			variables = append(variables, name)
		}
	}
	result["jobs"], result["envs"] = jobs, variables
	edited := kit.JoinLines(lines) != unedited
	unfinished := before != "" && strings.TrimRight(before, "\r\n") == before
	if result["changed"] = edited || unfinished; !edited && !unfinished {
		return result, nil
	}
	after := strings.Join(lines, "\n")
	if after != "" {
		after = strings.TrimRight(after, "\n") + "\n"
	}
	lastJobGoes := table.path != "" && edited && !args.Env && strings.TrimSpace(after) == ""
	if lastJobGoes {
		after, result = "", kit.Result{"changed": true, "cron_file": args.CronFile, "state": args.State}
	}
	title := cmp.Or(table.path, "crontab"+kit.Pick(args.User == "", "", ` for user "`+args.User+`"`))
	if result["diff"] = kit.TextDiff(title, before, after); t.Check {
		return result, nil
	}
	if args.Backup && t.Over != nil {
		result["backup_file"] = overlay.Unforeseen
		t.Over.Guess(t.Over.Outcome())
	} else if args.Backup {
		file, err := os.CreateTemp(t.TempDir(), "crontab")
		if err == nil {
			_, err = file.WriteString(before)
			result["backup_file"], err = file.Name(), errors.Join(err, file.Close())
		}
		if err != nil {
			return nil, kit.OSError(err)
		}
	}
	if lastJobGoes {
		return result, t.RemoveConfig(ctx, table.path)
	}
	return result, table.write(ctx, edit, after)
}

func (args *cronArgs) editJob(lines []string) []string {
	job := kit.Pick(args.Disabled, "#", "") + kit.Pick(args.SpecialTime != "", "@"+args.SpecialTime, args.schedule()) + " " +
		kit.Pick(args.CronFile != "", args.User+" ", "") + args.Job
	entry := kit.Argv{}.If(args.State == "present", jobMark+args.Name, job)
	if at := slices.Index(lines, jobMark+args.Name); at >= 0 {
		found := lines[at:min(at+2, len(lines))]
		if slices.Equal(found, entry) || len(found) == 1 && len(entry) == 0 {
			return lines
		}
		return append(append(lines[:at:at], entry...), replaceJobs(lines[at+len(found):], found[0], entry)...)
	}
	// The same job written by hand is adopted, not run twice.
	if at := slices.Index(lines, job); at >= 0 && len(entry) > 0 && (at == 0 || !strings.HasPrefix(lines[at-1], jobMark)) {
		return slices.Replace(lines, at, at+1, entry...)
	}
	// So is one that an old Ansible wrote for a task with no name.
	for at := 1; at < len(lines) && len(entry) > 0; at++ {
		if lines[at] == job && lines[at-1] == jobMark+"None" {
			return slices.Replace(lines, at-1, at+1, entry...)
		}
	}
	return append(lines, entry...)
}

// replaceJobs puts entry in place of each mark and the line under it. A mark with no such line is dropped.
func replaceJobs(lines []string, mark string, entry []string) (edited []string) {
	for i := 0; i < len(lines); i++ {
		if lines[i] != mark {
			edited = append(edited, lines[i])
		} else if i++; i < len(lines) {
			edited = append(edited, entry...)
		}
	}
	return edited
}

func (args *cronArgs) editVariable(lines []string) ([]string, error) {
	find := func(name string) int {
		return slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, name+"=") })
	}
	entry := kit.Argv{}.If(args.State == "present", args.Name+`="`+args.Job+`"`)
	if at := find(args.Name); at >= 0 && slices.Equal(lines[at:at+1], entry) {
		return lines, nil
	} else if at >= 0 {
		var edited kit.Argv
		for _, line := range lines {
			edited = edited.With(kit.Pick(strings.HasPrefix(line, args.Name+"="), entry, kit.Argv{line})...)
		}
		return edited, nil
	}
	at := 0
	if neighbour := args.InsertAfter + args.InsertBefore; neighbour != "" && len(entry) > 0 {
		if at = find(neighbour); at < 0 {
			return nil, kit.Failf("Variable named '%s' not found.", neighbour)
		} else if args.InsertAfter != "" {
			at++
		}
	}
	return slices.Insert(lines, at, entry...), nil
}

// An overlay keeps users' tables as settings of this kind.
const crontabs overlay.Kind = "crontab"

// unread is no table's text.
const unread = "\x00"

// crontab is a file, or else a user's table.
type crontab struct {
	*kit.Task
	user, path string
}

// command leaves out -u for one's own table, since only root may pass it.
func (c crontab) command(ctx context.Context) kit.Argv {
	return kit.Argv{"crontab"}.If(c.user != "" && c.user != c.UserName(ctx, c.Disk.Account().UID), "-u", c.user)
}

// name is the same for every task that means this table.
func (c crontab) name(ctx context.Context) string {
	if c.path != "" {
		return c.Disk.RealPath(c.path)
	}
	return "the crontab of " + cmp.Or(c.user, c.UserName(ctx, c.Disk.Account().UID))
}

func (c crontab) read(ctx context.Context) (string, error) {
	if c.path != "" {
		return c.ReadConfig(c.path)
	}
	if text := c.Over.Recall(crontabs, c.name(ctx), kit.Pick(c.Over.IsBare(), "", unread)); text != unread {
		return text, nil
	}
	listed, err := c.Ask(ctx, c.Tool, c.command(ctx).With("-l")...)
	if err == nil && listed.Status > 1 { // 1 means that there is no table
		err = kit.ToolFailf(listed, "Unable to read crontab: %s", listed.Stderr)
	}
	// Some crontabs show the three lines that they put on top.
	if lines := kit.Lines(listed.Stdout); len(lines) >= 3 && strings.HasPrefix(lines[0], "# DO NOT EDIT THIS FILE") {
		return kit.JoinLines(lines[3:]), err
	}
	return listed.Stdout, err
}

func (c crontab) write(ctx context.Context, edit *kit.Edit, text string) error {
	switch {
	case c.path == "" && c.Over != nil:
		c.Over.Remember(crontabs, c.name(ctx), text)
		c.Over.Note(overlay.Effect{Kind: overlay.Settings, Name: c.name(ctx), Action: "edit", Detail: c.Args.Text("name")})
		return nil
	case c.path == "":
		return edit.Save(ctx, text, func() error {
			_, err := c.MustFeedTool(ctx, text, c.command(ctx).With("-")...)
			return err
		})
	}
	return c.WriteConfig(ctx, c.path, text)
}
