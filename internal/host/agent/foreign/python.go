package foreign

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/host/wire"
	"github.com/gplay-project/gplay/internal/py/shlex"
)

//go:embed forkserver.py
var forkServer string

// loader reads the fork server from standard input, which keeps it out of the process list.
const loader = `import sys, json; sys.version_info < (3, 6) and sys.exit("gplay needs Python 3.6 or later"); ` +
	`exec(compile(json.loads(sys.stdin.buffer.readline()), "gplay-forkserver", "exec"))`

const maxIdleInterpreters = 4

// errOutdated says that packages were installed since an interpreter started. The task has not run.
var errOutdated = errors.New("the Python interpreter is out of date")

// errNoStart says that a program did not start as a Python that gplay can use. The task has not run.
var errNoStart = errors.New("it did not start")

func isDiscovered(configured string) bool {
	return configured == "" || strings.HasPrefix(configured, "auto")
}

// findPythons returns the configured command, or else the interpreters that the host has, best first.
func findPythons(configured string, env sys.Environ) (commands [][]string, err error) {
	if !isDiscovered(configured) {
		words, err := shlex.Split(configured)
		if err != nil || len(words) == 0 || env.LookPath(env.ExpandUser(words[0])) == "" {
			return nil, fmt.Errorf("The module interpreter '%s' was not found.", configured)
		}
		words[0] = env.LookPath(env.ExpandUser(words[0]))
		return [][]string{words}, nil
	}
	for path := range env.Pythons() {
		commands = append(commands, []string{path})
	}
	if commands == nil {
		return nil, errors.New("this module needs Python 3, and none was found on the host: install it, or set ansible_python_interpreter")
	}
	return commands, nil
}

// reply is how a task ended.
type reply struct {
	sys.Outcome
	respawn string // the interpreter that it asks to be run by instead
}

// interpreter is a warm Python that runs one task at a time, each in a forked child.
type interpreter struct {
	identity string
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	stderr   bytes.Buffer
	sent     map[string]bool // digests
}

// identityOf names everything that an interpreter takes in once. Tasks that agree on it can share one.
func identityOf(argv []string, env sys.Environ, sources []*wire.Source) string {
	parts := slices.Clone(argv)
	for _, pair := range env {
		for _, prefix := range []string{"PYTHON", "LD_", "OPENSSL_", "LANG", "LC_", "HOME=", "TZ="} {
			if strings.HasPrefix(pair, prefix) {
				parts = append(parts, pair)
			}
		}
	}
	for _, source := range sources {
		if source.Preload {
			parts = append(parts, source.Digest)
		}
	}
	return strings.Join(parts, "\x00")
}

// runPython also returns the interpreter that it discovered, if it had to.
func (r *Runner) runPython(ctx context.Context, call *wire.Call, env sys.Environ) (outcome sys.Outcome, discovered string, err error) {
	configured := call.Foreign.Interpreters["python"]
	commands, err := findPythons(configured, env)
	var answer reply
	// A name on PATH may be a version manager's shim with nothing behind it.
	for _, argv := range commands {
		if answer, err = r.runOn(ctx, argv, call, env, false); !errors.Is(err, errNoStart) {
			if isDiscovered(configured) {
				discovered = argv[0]
			}
			break
		}
	}
	if err == nil && answer.respawn != "" {
		answer, err = r.runOn(ctx, []string{answer.respawn}, call, env, true)
	}
	return answer.Outcome, discovered, err
}

func (r *Runner) runOn(ctx context.Context, argv []string, call *wire.Call, env sys.Environ, respawned bool) (answer reply, err error) {
	identity := identityOf(argv, env, call.Foreign.Sources)
	for {
		python := r.take(identity)
		if python == nil {
			if python, err = startInterpreter(identity, argv, env); err != nil {
				return answer, err
			}
		}
		answer, err = python.run(ctx, call, env, respawned)
		if err = cmp.Or(ctx.Err(), err); err == nil {
			r.keep(python)
			return answer, nil
		}
		python.stop()
		if !errors.Is(err, errOutdated) {
			return answer, fmt.Errorf("%s could not run the module: %w: %s", argv[0], err, strings.TrimSpace(python.stderr.String()))
		}
	}
}

func (r *Runner) take(identity string) *interpreter {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.idle, func(p *interpreter) bool { return p.identity == identity })
	if i < 0 {
		return nil
	}
	python := r.idle[i]
	r.idle = slices.Delete(r.idle, i, i+1)
	return python
}

func (r *Runner) keep(python *interpreter) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.idle = append(r.idle, python); len(r.idle) > maxIdleInterpreters {
		r.idle[0].stop()
		r.idle = r.idle[1:]
	}
}

// Close ends the idle interpreters.
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, python := range r.idle {
		python.stop()
	}
	r.idle = nil
}

func startInterpreter(identity string, argv []string, env sys.Environ) (*interpreter, error) {
	p := &interpreter{identity: identity, sent: map[string]bool{}}
	p.cmd = exec.Command(argv[0], append(slices.Clone(argv[1:]), "-c", loader)...)
	// Python imports from its directory first, and the root holds nobody's stray json.py.
	p.cmd.Env, p.cmd.Dir, p.cmd.Stderr = env, "/", &p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var err error
	if p.requests, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.replies = bufio.NewReader(replies)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.send(forkServer)
	return p, nil
}

// send writes a line of JSON. A failure shows as the end of the replies.
func (p *interpreter) send(message any) {
	_, _ = io.WriteString(p.requests, value.JSON(message, value.JSONStyle{})+"\n")
}

// stop closes the requests, upon which the fork server exits.
func (p *interpreter) stop() {
	p.requests.Close()
	_ = p.cmd.Wait() // its stderr says more than its status
}

func (p *interpreter) run(ctx context.Context, call *wire.Call, env sys.Environ, respawned bool) (reply, error) {
	warm := len(p.sent) > 0
	sources := value.NewList()
	for _, source := range call.Foreign.Sources {
		entry := value.DictOf("name", source.Name, "package", source.Package, "preload", source.Preload, "digest", source.Digest)
		if !p.sent[source.Digest] {
			entry.Set("text", source.Data)
			p.sent[source.Digest] = true
		}
		sources.Items = append(sources.Items, entry)
	}
	p.send(value.DictOf("sources", sources, "args", arguments(call), "env", []string(env), "dir", taskDir(call), "respawned", respawned,
		"open_files", call.Foreign.OpenFiles))

	// The server sends an empty line as it starts the task, and then the outcome.
	hasStarted := context.AfterFunc(ctx, func() { _ = p.cmd.Process.Kill() })
	_, err := p.replies.ReadString('\n')
	if hasStarted(); err != nil && warm && ctx.Err() == nil {
		return reply{}, errOutdated
	} else if err != nil && ctx.Err() == nil {
		return reply{}, errNoStart
	}
	defer context.AfterFunc(ctx, func() { p.send("stop") })()
	line, err := p.replies.ReadString('\n')
	if err != nil {
		return reply{}, errors.New("it ended early")
	}
	parsed, err := value.ParseJSON(line)
	fields, _ := parsed.(*value.Dict)
	status, _ := fields.Get("status").(int)
	return reply{sys.Outcome{Stdout: fields.Text("stdout"), Stderr: fields.Text("stderr"), Status: status}, fields.Text("respawn")}, err
}

func taskDir(call *wire.Call) string {
	if call.Dir != "" {
		return call.Dir
	}
	dir, _ := syscall.Getwd()
	return dir
}
