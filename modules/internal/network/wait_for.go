package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/py/re"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

type waitForArgs struct {
	Host             string   `arg:"host,default=127.0.0.1" doc:"The host whose port is tried."`
	Port             *int     `arg:"port" doc:"The TCP port to wait for."`
	Path             string   `arg:"path" doc:"The file to wait for."`
	State            string   `arg:"state,choices=absent|drained|present|started|stopped,default=started" doc:"started and present wait for the port or file, stopped and absent for it to go, drained for a port to have no connections."`
	SearchRegex      *string  `arg:"search_regex" doc:"A regular expression that the file, or what the port sends, must have."`
	Timeout          int      `arg:"timeout,default=300" doc:"The most seconds to wait. With no port or path, the seconds to sleep."`
	Delay            int      `arg:"delay" doc:"The seconds before the first try."`
	Sleep            int      `arg:"sleep,default=1" doc:"The seconds between tries."`
	ConnectTimeout   int      `arg:"connect_timeout,default=5" doc:"The most seconds for one attempt to connect."`
	ConnectionStates []string `arg:"active_connection_states,default=ESTABLISHED,FIN_WAIT1,FIN_WAIT2,SYN_RECV,SYN_SENT,TIME_WAIT" doc:"The TCP states that count as a connection, for drained."`
	ExcludeHosts     []string `arg:"exclude_hosts" doc:"Peers whose connections do not count, for drained."`
	Msg              string   `arg:"msg" doc:"The message to fail with."`
}

func waitForModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.wait_for",
		Summary: "Waits for a port, a file or a text in either to come or go.",
		Returns: kit.WithPathKeys("elapsed", "port", "path", "search_regex", "match_groups", "match_groupdict"),
		Traits:  spec.NoCheckMode | spec.ReadOnly | spec.Waits,
	}, runWaitFor)
}

// waiter is one run of wait_for.
type waiter struct {
	*waitForArgs
	path, address string
	pattern       *re.Regexp
	match         *re.Match
	deadline      time.Time
}

// condition is something to wait for, with the words for its never coming.
type condition struct {
	holds func(ctx context.Context) (bool, error)
	what  string
}

func runWaitFor(ctx context.Context, t *kit.Task, args *waitForArgs) (kit.Result, error) {
	start := time.Now()
	w := &waiter{waitForArgs: args, path: t.Path(args.Path), deadline: start.Add(seconds(args.Timeout))}
	awaited, err := w.condition(ctx)
	if err != nil {
		return kit.Result{"elapsed": 0}, err
	}
	if err = sys.Sleep(ctx, seconds(args.Delay)); err == nil && awaited.holds == nil {
		err = sys.Sleep(ctx, seconds(args.Timeout))
	} else if err == nil {
		err = w.poll(ctx, awaited)
	}
	result := kit.Result{"elapsed": secondsSince(start)}
	if err != nil {
		return result, err
	}
	result["state"], result["port"], result["search_regex"], result["path"] = args.State, args.Port, args.SearchRegex, nil
	result["match_groups"], result["match_groupdict"] = w.groups()
	if w.path == "" {
		return result, nil
	}
	result["path"] = w.path
	return t.DescribePath(ctx, result, w.path), nil
}

func seconds(count int) time.Duration { return time.Duration(count) * time.Second }

func (w *waiter) poll(ctx context.Context, awaited condition) error {
	const shortestPause = 10 * time.Millisecond
	for {
		if holds, err := awaited.holds(ctx); holds || err != nil {
			return err
		}
		if err := sys.Sleep(ctx, min(max(seconds(w.Sleep), shortestPause), time.Until(w.deadline))); err != nil {
			return err
		}
		if !time.Now().Before(w.deadline) {
			return errors.New(cmp.Or(w.Msg, "Timeout when waiting for "+awaited.what))
		}
	}
}

func (w *waiter) condition(ctx context.Context) (awaited condition, err error) {
	hasPort := w.Port != nil && *w.Port != 0
	switch {
	case hasPort && w.path != "":
		return awaited, kit.Failf("port and path parameter can not both be passed to wait_for")
	case !hasPort && w.State == "drained" || w.path != "" && w.State == "stopped":
		return awaited, kit.Failf("state=%s should only be used for checking a port in the wait_for module", w.State)
	case w.ExcludeHosts != nil && w.State != "drained":
		return awaited, kit.Failf("exclude_hosts should only be with state=drained")
	case hasPort:
		w.address = net.JoinHostPort(w.Host, strconv.Itoa(*w.Port))
	case w.path == "":
		return awaited, nil
	}
	searched := ""
	if w.SearchRegex != nil {
		if w.pattern, err = re.Compile(*w.SearchRegex, re.Multiline); err != nil {
			return awaited, kit.Failf("Invalid regular expression: %v", err)
		}
		searched = fmt.Sprintf("search string %s in ", *w.SearchRegex)
	}
	switch gone := w.State == "absent" || w.State == "stopped"; {
	case w.State == "drained":
		drained, err := w.drained(ctx)
		return condition{drained, w.address + " to drain"}, err
	case hasPort && gone:
		return condition{w.portClosed, w.address + " to stop."}, nil
	case hasPort:
		return condition{w.portReady, searched + w.address}, nil
	case gone:
		return condition{w.fileGone, w.path + " to be absent."}, nil
	}
	return condition{w.fileReady, cmp.Or(searched, "file ") + w.path}, nil
}

func (w *waiter) fileReady(context.Context) (bool, error) {
	if _, err := os.Stat(w.path); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, errors.New(cmp.Or(w.Msg, fmt.Sprintf("Failed to stat %s, %s", w.path, sys.Strerror(err))))
	}
	if w.pattern == nil {
		return true, nil
	}
	content, err := sys.Real.Open(w.path)
	if err == nil {
		defer content.Close()
		w.match, err = w.pattern.SearchStream(content)
	}
	if err != nil { // it may become readable
		w.match = w.pattern.Search("")
	}
	return w.match != nil, nil
}

func (w *waiter) fileGone(context.Context) (bool, error) { return !sys.Exists(w.path), nil }

func (w *waiter) dial(ctx context.Context) (net.Conn, error) {
	timeout := max(min(seconds(w.ConnectTimeout), time.Until(w.deadline)), time.Second)
	return sys.Dial(ctx, "tcp", w.address, timeout)
}

func (w *waiter) portClosed(ctx context.Context) (bool, error) {
	conn, err := w.dial(ctx)
	if err == nil {
		conn.Close()
	}
	return err != nil, ctx.Err()
}

func (w *waiter) portReady(ctx context.Context) (bool, error) {
	const longestGreeting = 16 << 20
	conn, err := w.dial(ctx)
	if err != nil {
		return false, nil
	}
	defer conn.Close()
	if w.pattern == nil {
		return true, nil
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	_ = conn.SetReadDeadline(w.deadline)
	var received []byte
	for buffer := make([]byte, 64<<10); err == nil && w.match == nil && len(received) < longestGreeting; {
		var n int
		n, err = conn.Read(buffer)
		received = append(received, buffer[:n]...)
		w.match = w.pattern.Search(string(received))
	}
	return w.match != nil, nil
}

func (w *waiter) groups() (numbered []any, named map[string]any) {
	named = map[string]any{}
	if w.match == nil {
		return nil, named
	}
	for i, name := range w.pattern.GroupNames()[1:] {
		var text any
		if w.match.Start(i+1) >= 0 {
			text = w.match.Group(i + 1)
		}
		if numbered = append(numbered, text); name != "" {
			named[name] = text
		}
	}
	return numbered, named
}
