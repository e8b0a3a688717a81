package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gplay-project/gplay/internal/eval/pybridge/pyindex/indextest"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
	"github.com/gplay-project/gplay/internal/tools/galaxy/galaxytest"
)

// galaxyWorld is the servers of one script: Galaxy at $PUBLIC, another that wants the token "s3cret" at $PRIVATE, and a
// package index. The default server is $PUBLIC, so no script can reach the internet.
type galaxyWorld struct {
	servers map[string]*galaxytest.Server
	// isClosed has every request refused, and counted in strays.
	isClosed atomic.Bool
	strays   atomic.Int32
	// isGarbling adds a byte to every file.
	isGarbling atomic.Bool
}

func (w *galaxyWorld) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if w.isClosed.Load() {
			w.strays.Add(1)
			http.Error(out, "closed", http.StatusGone)
			return
		}
		if w.isGarbling.Load() && strings.HasPrefix(r.URL.Path, "/files/") {
			whole := httptest.NewRecorder()
			next.ServeHTTP(whole, r)
			_, _ = out.Write(append(whole.Body.Bytes(), 0))
			return
		}
		next.ServeHTTP(out, r)
	})
}

func worldOf(ts *testscript.TestScript) *galaxyWorld { return ts.Value("world").(*galaxyWorld) }

// TestGalaxy runs testdata/galaxy. With GPLAY_ANSIBLE_PYTHON, $REAL is the ansible-galaxy beside it.
func TestGalaxy(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the whole program many times")
	}
	theirs := ""
	if python := os.Getenv("GPLAY_ANSIBLE_PYTHON"); python != "" {
		theirs = filepath.Join(filepath.Dir(python), "ansible-galaxy")
	}
	testscript.Run(t, testscript.Params{
		Dir:       "testdata/galaxy",
		Condition: func(name string) (bool, error) { return name == "ansible" && theirs != "", nil },
		Setup: func(env *testscript.Env) error {
			w := &galaxyWorld{servers: map[string]*galaxytest.Server{}}
			for name, token := range map[string]string{"public": "", "private": "s3cret"} {
				w.servers[name] = &galaxytest.Server{Folder: filepath.Join(env.WorkDir, name), Token: token, PageSize: 2}
				server := httptest.NewServer(w.guard(w.servers[name]))
				env.Defer(server.Close)
				env.Setenv(strings.ToUpper(name), server.URL)
			}
			wheels := t.TempDir()
			for _, version := range []string{"2.17.6", "2.20.3"} {
				indextest.WriteCore(t, wheels, version)
			}
			env.Values["world"] = w
			env.Vars = append(env.Vars, indextest.Start(t, w.guard(indextest.Index{Folder: wheels}))...)
			env.Vars = append(env.Vars, "HOME="+env.WorkDir, "ANSIBLE_GALAXY_SERVER="+env.Getenv("PUBLIC"), "REAL="+theirs, "PATH="+pathWithoutPython(t, env),
				"LC_ALL=C.UTF-8", "GPLAY_COMPAT=2.20", "GIT_CONFIG_NOSYSTEM=1", "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH=0", "XDG_CACHE_HOME="+env.WorkDir+"/cache")
			return os.WriteFile(filepath.Join(env.WorkDir, ".gitconfig"), []byte("[user]\nname=t\nemail=t@example.com\n[init]\ndefaultBranch=main\n"), 0o644)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// collection SERVER NAME VERSION [DETAIL...] and role SERVER NAME VERSION [DEPENDENCY...] publish one.
			"collection": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(worldOf(ts).servers[args[0]].AddCollection(args[1], args[2], args[3:]...))
			},
			"role": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(worldOf(ts).servers[args[0]].AddRole(args[1], args[2], args[3:]...))
			},
			// servers stop|garble|start; starting fails if anything was asked of them while they were stopped.
			"servers": func(ts *testscript.TestScript, _ bool, args []string) {
				worldOf(ts).isGarbling.Store(args[0] == "garble")
				if worldOf(ts).isClosed.Store(args[0] == "stop"); worldOf(ts).strays.Swap(0) > 0 {
					ts.Fatalf("a stopped server was asked")
				}
			},
			// expand FILE replaces the variables in it.
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o644))
			},
			// tree FOLDER prints all that two installs must agree on.
			"tree": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(printTree(ts, ts.MkAbs(args[0])))
			},
		},
	})
}

// pathWithoutPython has gplay and the programs that the scripts use, so that no environment for plugins is made.
func pathWithoutPython(t *testing.T, env *testscript.Env) string {
	folder := t.TempDir()
	for _, program := range strings.Fields("sh rm git hg gpg gpgconf tar gzip sed") {
		if path, err := exec.LookPath(program); err == nil {
			_ = os.Symlink(path, filepath.Join(folder, program))
		}
	}
	return filepath.SplitList(env.Getenv("PATH"))[0] + ":" + folder
}

var (
	installDate = regexp.MustCompile(`(?m)^install_date: \w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}$`)
	listingSum  = regexp.MustCompile(`"chksum_sha256": "\w+"`)
)

func printTree(ts *testscript.TestScript, root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		content, _ := os.Readlink(filepath.Join(root, name))
		if entry.Type().IsRegular() {
			content = withoutNoise(entry.Name(), ts.ReadFile(filepath.Join(root, name)))
		}
		fmt.Fprintf(ts.Stdout(), "%s %s %q\n", info.Mode(), name, content)
		return err
	})
}

// withoutNoise leaves out the time of an install, and the order in which Ansible has met a folder's files.
func withoutNoise(name, content string) string {
	switch name {
	case archive.ManifestFile:
		return listingSum.ReplaceAllString(content, "SUM")
	case archive.FilesFile:
		var listing struct{ Files []json.RawMessage }
		_ = json.Unmarshal([]byte(content), &listing)
		var entries []string
		for _, entry := range listing.Files {
			entries = append(entries, string(entry))
		}
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(entries))), "\n")
	}
	return installDate.ReplaceAllString(content, "DATE")
}
