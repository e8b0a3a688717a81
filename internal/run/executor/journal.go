package executor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/routing"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/host/remote"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/journal"
)

var (
	errFailedBefore = errors.New("the task failed in the run that is being resumed")
	errOnlyLooking  = errors.New("the call was only looked at")
)

// journaledAttempt is pacedAttempt, unless the journal answers for it. What never leaves the controller is
// worked out anew instead, apart from a question to the user.
func (p *pass) journaledAttempt(ctx context.Context, timeout int) error {
	page := p.job.page
	if page == nil || p.Module.Is(spec.ControllerOnly) && !p.Module.Is(spec.Prompts) {
		return p.pacedAttempt(ctx, timeout)
	}
	call := p.journalCall()
	if past := page.Recall(); past != nil {
		if files, same := p.compare(ctx, call, past); !same {
			page.Differs(past, call, files)
		}
		return p.replay(past.Answer)
	}
	p.Replayed = false
	switch page.Admit(call) {
	case journal.LeaveOut:
		p.Data, p.isFinal, p.Replayed = leftOut(), true, true
		return nil
	case journal.Stop:
		p.Data = value.DictOf("changed", false, "unreachable", true, "msg", "the journal ends here")
		return nil
	}
	r := &recording{page: page, call: call}
	if p.Module.Plugin != "" || p.Module.Is(spec.WritesController) {
		r.answer.Local = true
		r.begin() // it may act before it calls a host
	}
	p.link.recording = r
	err := p.pacedAttempt(ctx, timeout)
	p.link.recording = nil
	if !r.isSent && errors.Is(err, errInterrupted) {
		return err
	}
	r.begin()
	page.Answered(p.answerOf(r, err))
	return err
}

func leftOut() *value.Dict {
	return value.DictOf("changed", false, "skipped", true, "skip_reason", "The host had finished before the run was resumed")
}

// journalCall leaves out the way to the host, which may be mended without making the call another.
func (p *pass) journalCall() journal.Call {
	var to remote.Target
	if !p.Module.Is(spec.ControllerOnly) {
		_, to, _ = p.link.Connection() // the attempt reports a failure
		p.job.page.Reaches(p.runsOn(), to)
	}
	asked := value.Tuple{p.Module.FullName, p.Args, value.From(p.link.environment), p.link.check, int(p.link.async), p.Delegate, to.Become.User}
	return journal.Call{Digest: journal.Digest(asked), On: p.runsOn(), ReadOnly: p.link.check || p.Module.Is(spec.ReadOnly)}
}

func (p *pass) answerOf(r *recording, fatal error) *journal.Answer {
	answer := &r.answer
	answer.SetResult(p.Data)
	answer.Final, answer.Shown, answer.Secret = p.isFinal, p.Effects.Shown, p.Taint&vars.Secret != 0
	if p.Err != nil {
		answer.Failure = p.describe(p.Err)
	}
	if fatal != nil {
		answer.Fatal = p.describe(fatal)
	}
	if p.IsItem || p.Data.Flag("failed") || p.task.Keywords.Has("register") { // no other result shows its invocation
		answer.Module, answer.Args = p.sent.module, journal.EncodeDict(p.sent.args)
	}
	return answer
}

// replay leaves the pass as the attempt did.
func (p *pass) replay(answer *journal.Answer) error {
	p.Replayed, p.Err, p.Verdict, p.forgiven = true, nil, "", ""
	p.Data, p.isFinal, p.Effects.Shown = answer.Data(), answer.Final, answer.Shown
	p.sent = sentCall{answer.Module, journal.DecodeDict(answer.Args), p.x.Level.RedactsSecrets}
	if answer.Secret {
		p.Taint |= vars.Secret
	}
	if p.Module.Kind == routing.Native {
		p.link.noteSecretOptions(&wire.Call{Module: p.Module.Name, Args: p.Args})
	}
	if echo, given := value.Bool(p.Data.Get("echo")); p.Module.Is(spec.Prompts) && given && !echo {
		p.x.Files.Secrets.AddKnown(p.Data.Text("user_input"))
	}
	if answer.Failure != "" {
		p.Err = errors.New(answer.Failure)
	}
	if answer.Fatal != "" {
		return errors.New(answer.Fatal)
	}
	return nil
}

// compare reports whether an attempt would be the one that was recorded, and returns the digest of its files.
func (p *pass) compare(ctx context.Context, call journal.Call, past *journal.Recorded) (files string, same bool) {
	page, same := p.job.page, call.Digest == past.Digest
	if past.Files == "" || p.Module.Kind != routing.Action || !p.Module.Is(spec.Relays) {
		return past.Files, same
	}
	renders, edited := p.Module.Is(spec.RendersSource), page.WereEdited(past)
	if same && !renders && !edited && !past.Secret { // to read a vault is to learn what to mask
		return past.Files, true
	}
	look := &recording{onlyLooks: true}
	p.link.recording = look
	_, _ = p.link.runModule(ctx, p.Module, p.Args.Clone()) // an action that fails has sent no files
	p.link.recording = nil
	return look.answer.Files, same && (look.answer.Files == past.Files || !edited && (!renders || page.WereUsedUp(past)))
}

// unlessReplayed drops a wait after an attempt that lies in the past.
func (p *pass) unlessReplayed(wait time.Duration) time.Duration {
	if p.Replayed {
		return 0
	}
	return wait
}

func hasFailed(r *event.Result) bool {
	return r.Status == event.Failed || r.Status == event.Unreachable
}

// noteFailure passes over an interrupt between retries, from which a resume goes on with those that are left.
func (j *job) noteFailure(p *Pass) {
	if j.page != nil && hasFailed(&p.Result) && !errors.Is(p.Err, errInterrupted) {
		j.page.ItemFailed()
	}
}

// closePage returns the outcome that counts.
func (j *job) closePage(ctx context.Context, o *Outcome) *Outcome {
	switch {
	case j.page.MustFail() && !hasFailed(&o.Result) && !j.task.Is(spec.Steers):
		o = single(j.newPass(nil).fail(errFailedBefore))
	case j.page.MustNotFail() && hasFailed(&o.Result) && !j.task.Is(spec.Guard):
		p := j.newPass(nil)
		p.Data = leftOut()
		o = single(p.finish())
	case !o.Looped:
		j.noteFailure(o.Passes[0])
	}
	if j.task.Keyword(expand.Notify) != nil {
		j.keepNotifications(o)
	}
	ending := journal.Ending{Skipped: o.Status == event.Skipped, Changed: o.Changed, Failed: hasFailed(&o.Result), Ignored: o.Ignored}
	if ending.Failed {
		ending.CutShort = ctx.Err() != nil || slices.ContainsFunc(o.Passes, func(p *Pass) bool { return errors.Is(p.Err, errInterrupted) })
	}
	j.page.End(ending)
	return o
}

func (j *job) keepNotifications(o *Outcome) {
	changed := slices.ContainsFunc(o.Passes, func(p *Pass) bool { return p.Changed && p.Status == event.OK })
	if !j.page.Notifies(changed) || hasFailed(&o.Result) || o.Changed {
		return
	}
	for _, p := range o.AllPasses() {
		k := rules.Keywords{Scope: p.Scope} // a pass that is skipped now has not evaluated them
		o.Owed = append(o.Owed, value.Strings(k.Value(j.task.Keyword(expand.Notify)))...)
	}
}

// recording is the Runner of an attempt that goes into the journal.
type recording struct {
	remote.Runner
	page      *journal.Page
	call      journal.Call
	answer    journal.Answer
	isSent    bool
	calls     int
	onlyLooks bool // at the files of the first call
}

// begin comes as late as it can, since a call that is on record with no answer may have been made.
func (r *recording) begin() {
	if !r.isSent {
		r.isSent = true
		r.page.Sent(r.call)
	}
}

func (r *recording) Run(ctx context.Context, to remote.Target, call *wire.Call) (*value.Dict, error) {
	if r.calls++; r.calls == 1 && len(call.Files) > 0 {
		var files value.Tuple
		for _, file := range call.Files {
			files = append(files, file.Name, file.SHA1)
		}
		r.answer.Files = journal.Digest(files)
	}
	if r.onlyLooks {
		return nil, errOnlyLooking
	}
	r.begin()
	result, err := r.page.Run(ctx, r.Runner, r.call.On, to, call)
	r.note(to, err)
	return result, err
}

func (r *recording) Raw(ctx context.Context, to remote.Target, command string) (remote.RawResult, error) {
	if r.onlyLooks {
		return remote.RawResult{}, errOnlyLooking
	}
	r.begin()
	result, err := r.Runner.Raw(ctx, to, command)
	r.note(to, err)
	return result, err
}

func (r *recording) note(to remote.Target, err error) {
	r.answer.Local = r.answer.Local || to.Local && !r.call.ReadOnly
	// A job that is being polled, or a host that is rebooting, has had the call that matters.
	r.answer.Unknown = remote.LeavesOutcomeUnknown(err) || r.calls > 1 && err != nil
}
