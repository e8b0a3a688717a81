package scheduler

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/inventory"
	"github.com/gplay-project/gplay/internal/content/playbook"
	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
	"github.com/gplay-project/gplay/internal/run/event"
	"github.com/gplay-project/gplay/internal/run/state"
)

// playRun is a play, over all of its batches.
type playRun struct {
	run         *Run
	live        *vars.Play // the play's variables, as the run changes them
	plan        *expand.Play
	name        string
	all         []*inventory.Host        // in the order of running
	done        int                      // how many of those were in batches before the present one
	terms       []string                 // of its hosts keyword
	listed      func() []*inventory.Host // what they select, in the order of the inventory, which the magic variables keep
	listedAt    int                      // how often the inventory had changed by then
	dropped     map[string]bool          // those of all that they select no longer
	strategy    string
	badStrategy error // which counts only if the play has hosts
	check       bool

	gathers       any // gather_facts: true, false, or nil to follow the setting
	forceHandlers bool
	maxFailed     float64 // max_fail_percentage; negative if there is none
	ended         bool    // by meta: end_play
	mayHaveEnded  string  // in a plan, the unknown on which that depends
	listIsCurrent bool    // ansible_play_hosts, which is too long to make anew for each batch
}

// play also returns the hosts from its last batch on, which are left unfinished if the run ends here. They are nil if it did not get that far.
func (r *Run) play(ctx context.Context, play *expand.Play) (last []*inventory.Host, err error) {
	r.options.Journal.BeginPlay(play.Keywords.Text("name"))
	p := &playRun{run: r, plan: play, live: r.Vars.Enter(play.Place().Play)}
	err = p.batches(ctx)
	return p.all[p.done:], err
}

func (p *playRun) batches(ctx context.Context) error {
	r, play := p.run, p.plan
	if err := r.prompt(ctx, play, p.live); err != nil {
		return err
	}
	r.foreseePlay(play)
	sizes, err := p.evaluate()
	if err != nil {
		return r.unlessUnforeseen(play, err)
	}
	for _, host := range p.all { // so that a total counts the batches still to come
		r.apply(state.Enlist{Name: host.Name})
	}
	if len(p.all) == 0 && !r.announce(ctx, &event.PlayStart{Play: play, Name: p.name, Terms: p.terms, Check: p.check}) {
		return r.state.Fault()
	}
	for rest := p.all; len(rest) > 0 && !p.ended && !r.isStopped(ctx); sizes = sizes[min(1, len(sizes)-1):] {
		p.done = len(p.all) - len(rest)
		size := sizes[0]
		if size <= 0 || size > len(rest) {
			size = len(rest)
		}
		if err := p.followInventory(); err != nil {
			return err
		}
		if err := p.runBatch(ctx, rest[:size], p.done); err != nil {
			return err
		}
		rest = rest[size:]
	}
	return nil
}

// evaluate works out the play's own keywords, and returns the sizes of its batches.
func (p *playRun) evaluate() (sizes []int, err error) {
	if p.terms, _, err = p.run.PlayTerms(p.plan); err != nil {
		return nil, err
	}
	listed, err := p.list()
	if err != nil {
		return nil, err
	}
	if p.all, err = p.run.InPlayOrder(p.plan, listed); err != nil {
		return nil, err
	}
	scope, err := p.run.Vars.Scope(nil, p.plan.Place())
	if err != nil {
		return nil, err
	}
	mark := scope.Mark()
	name, err := scope.Value(p.plan.Name())
	scope.HideIfSecret(mark, name)
	if err != nil {
		name = p.plan.Name()
	}
	p.name = strings.TrimSpace(value.Str(name))
	p.warnOfReservedNames()
	p.live.SetMagic(value.DictOf("ansible_play_name", p.name, "ansible_play_hosts_all", inventory.Names(listed)))
	lenient := rules.Keywords{Scope: scope}
	p.check = lenient.Bool(p.plan.Keyword(expand.CheckMode), p.run.Check)
	k, own := rules.Keywords{Scope: scope}, p.plan.Keywords
	if k.Value(own.Entry("gather_facts")) != nil {
		p.gathers = k.Bool(own.Entry("gather_facts"), true)
	}
	p.forceHandlers = k.Bool(own.Entry("force_handlers"), p.run.Settings.ForceHandlers)
	if p.maxFailed = -1; own.Get("max_fail_percentage") != nil {
		percent := value.Entry{Key: "max_fail_percentage", Value: strings.TrimSuffix(k.Text(own.Entry("max_fail_percentage"), "-1"), "%")}
		p.maxFailed = k.Float(&percent, -1)
	}
	if sizes, err = p.batchSizes(k.Value(own.Entry("serial"))); err != nil {
		return nil, err
	}
	p.strategy, p.badStrategy = expand.Strategy(k.Text(own.Entry("strategy"), p.run.Settings.Strategy), own.Pos("strategy"))
	if k.Err != nil {
		return nil, &diag.Error{Kind: diag.Syntax, Msg: k.Err.Error(), Err: k.Err}
	}
	return sizes, nil
}

func (p *playRun) list() ([]*inventory.Host, error) {
	hosts, err := p.run.Hosts(p.terms)
	p.setListed(func() []*inventory.Host { return hosts })
	return hosts, diag.Locate(err, p.plan.Keywords.Pos("hosts"))
}

func (p *playRun) setListed(listed func() []*inventory.Host) {
	p.listed, p.listedAt, p.listIsCurrent = listed, p.run.state.InventoryChanges(), false
}

// followInventory selects the play's hosts again if the inventory has changed. Its batches stay as they were drawn up.
func (p *playRun) followInventory() error {
	if p.listedAt == p.run.state.InventoryChanges() {
		return nil
	}
	if later := p.run.HostsLater(p.terms); later != nil && len(p.dropped) == 0 && p.run.state.RefreshedAt() <= p.listedAt {
		p.setListed(later) // no host can have dropped out, and each batch may cause this
		return nil
	}
	hosts, err := p.list()
	listed := inventory.SetOf(hosts)
	p.dropped = map[string]bool{}
	for _, host := range p.all[p.done:] {
		if !listed.Has(host) {
			p.dropped[host.Name] = true
		}
	}
	for i := 0; i < len(hosts) && len(p.dropped) > 0; i++ { // one that was removed and is back is another Host
		delete(p.dropped, hosts[i].Name)
	}
	return err
}

// batchSizes reads serial. The last size repeats, and 0 means all the hosts that are left.
func (p *playRun) batchSizes(serial any) (sizes []int, err error) {
	for _, size := range value.Strings(serial) {
		number, isPercent := strings.CutSuffix(strings.TrimSpace(size), "%")
		f, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return nil, diag.Syntaxf(p.plan.Keywords.Pos("serial"), "serial must be a number, a percentage or a list of those, not '%s'", size)
		} else if isPercent {
			f = max(f/100*float64(len(p.all)), 1)
		}
		sizes = append(sizes, int(f))
	}
	if sizes == nil {
		return []int{0}, nil
	}
	return sizes, nil
}

// warnOfReservedNames points at the play's variables that are named like a keyword or a function of templates.
func (p *playRun) warnOfReservedNames() {
	for name := range p.plan.Play.Vars.All() {
		if name != "vars" && playbook.IsKeyword(name) || slices.Contains(templateFunctions, name) {
			p.run.Warn(diag.Errorf(p.plan.Play.Vars.Pos(name), "Found variable using reserved name: %s", name))
		}
	}
}

var templateFunctions = []string{"cycler", "dict", "joiner", "lipsum", "lookup", "namespace", "now", "q", "query", "range", "undef"}
