package network

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"hash"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"github.com/gplay-project/gplay/internal/base/compat"
	"github.com/gplay-project/gplay/internal/base/httpclient"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/modules/internal/kit"
)

// noReply is the status of a request that got no answer, or was never made.
const noReply = -1

type getURLArgs struct {
	URL       string `arg:"url,required" doc:"An http, https or file address."`
	Dest      string `arg:"dest,required" doc:"The file to write. In a folder, the file gets the name that the server or the address gives."`
	Checksum  string `arg:"checksum" doc:"ALGORITHM:SUM, or ALGORITHM:URL of a list of sums. A file that has it is not downloaded again, and a download that lacks it is dropped."`
	SHA256Sum string `arg:"sha256sum" doc:"The older form of checksum. Only levels before 2.14 have this option."`
	Force     bool   `arg:"force,aliases=thirsty" doc:"Download even if the server's file is no newer than dest."`
	Backup    bool   `arg:"backup" doc:"Keep the old file beside the new one, under a name with the time in it."`
	TmpDest   string `arg:"tmp_dest" doc:"A folder to download into first. By default the download is staged beside dest."`
	Timeout   int    `arg:"timeout,default=10" doc:"How many seconds the server may stay silent."`
	httpclient.Options
	kit.FileOptions
}

func getURLModule() *kit.Module {
	return kit.Define(kit.Info{
		Name:    "ansible.builtin.get_url",
		Summary: "Downloads a file. A failed download leaves the previous file, and status_code is always there: -1 with no reply.",
		Returns: kit.WithPathKeys("url", "dest", "src", "status_code", "response", "elapsed", "checksum_src", "checksum_dest", "md5sum", "backup_file"),
		Traits:  spec.Isolated | spec.Downloads | spec.TalksToDaemons | spec.Overlaid,
		Withdrawn: []spec.Withdrawn{{
			Option: "sha256sum", Unless: func(l compat.Level) bool { return l.GetURLSHA256Sum },
			Message: "Unsupported parameters for (get_url) module: sha256sum. Use checksum.",
		}},
	}, runGetURL)
}

// download is one run of get_url.
type download struct {
	*getURLArgs
	t              *kit.Task
	dest           string
	algorithm, sum string // empty without a checksum
	result         kit.Result
}

func runGetURL(ctx context.Context, t *kit.Task, args *getURLArgs) (kit.Result, error) {
	d := &download{getURLArgs: args, t: t, dest: t.Path(args.Dest)}
	d.result = kit.Result{"url": args.URL, "status_code": noReply, "checksum_src": nil, "checksum_dest": nil}
	start := time.Now()
	err := d.run(ctx)
	d.result["dest"], d.result["elapsed"] = d.dest, secondsSince(start)
	return t.DescribePath(ctx, d.result, d.dest), kit.OSError(err)
}

func secondsSince(start time.Time) int { return int(time.Since(start).Seconds()) }

func (d *download) run(ctx context.Context) error {
	if d.isForeseen() {
		return d.keep(ctx)
	} else if d.t.Over.IsBare() {
		return d.foreseeUnasked(ctx)
	}
	if err := d.resolveChecksum(ctx); err != nil {
		return err
	}
	request := d.request(d.URL)
	if info, err := d.t.Disk.Stat(d.dest); err == nil && !info.IsDir() {
		if d.sum == "" {
			request.ModifiedSince = info.ModTime()
		} else if !d.Force && d.destHasChecksum() {
			return d.keep(ctx)
		} else {
			request.NoCache = true
		}
	}
	if d.t.Check || d.t.Over != nil {
		request.Method = http.MethodHead
	}
	reply, err := d.send(ctx, request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if d.result["msg"] = reply.Msg; reply.Status == http.StatusNotModified {
		delete(d.result, "checksum_src")
		delete(d.result, "checksum_dest")
		return nil
	}
	if d.t.Disk.IsDir(d.dest) {
		d.dest = sys.Join(d.dest, reply.FileName())
	}
	if !d.t.Disk.Exists(sys.Dir(d.dest)) {
		return kit.Failf("Destination %s does not exist", sys.Dir(d.dest))
	}
	if d.t.Check {
		d.result["changed"] = d.sum == "" || !d.destHasChecksum()
		return nil
	} else if d.t.Over != nil {
		return d.foresee(ctx)
	}
	return d.save(ctx, reply.Body)
}

func (d *download) request(address string) httpclient.Request {
	return httpclient.Request{Options: d.Options, URL: address, NoCache: d.Force, Timeout: seconds(d.Timeout)}
}

// send returns a reply of status 200 or 304.
func (d *download) send(ctx context.Context, request httpclient.Request) (*httpclient.Reply, error) {
	d.result["status_code"] = noReply
	reply, err := request.Do(ctx, d.t)
	if err != nil || reply.Status != http.StatusOK && reply.Status != http.StatusNotModified {
		d.t.Over.Doubt("what the server answers by then")
	}
	if err != nil {
		return nil, err
	}
	if d.result["status_code"] = reply.Status; reply.Status != http.StatusOK && reply.Status != http.StatusNotModified {
		reply.Body.Close()
		d.result["url"], d.result["response"] = request.URL, reply.Msg
		return nil, kit.Failf("Request failed")
	}
	return reply, nil
}

func (d *download) destHasChecksum() bool {
	sum, _ := d.t.Digest(d.dest, d.algorithm) // a file that cannot be read is downloaded anew
	return sum == d.sum
}

func (d *download) keep(ctx context.Context) error {
	changed, err := d.Apply(ctx, d.t, d.dest, nil)
	d.result["changed"], d.result["msg"] = changed, "file already exists"+kit.Pick(changed, " but file attributes changed", "")
	return err
}

func (d *download) resolveChecksum(ctx context.Context) (err error) {
	if d.SHA256Sum != "" {
		d.Checksum = "sha256:" + d.SHA256Sum
	}
	if d.Checksum == "" {
		return nil
	}
	algorithm, sum, found := strings.Cut(d.Checksum, ":")
	if !found {
		return kit.Failf("The checksum parameter has to be in format <algorithm>:<checksum>")
	}
	if d.algorithm = strings.ToLower(algorithm); sys.NewHash(d.algorithm) == nil {
		return kit.Failf("Could not hash file '%s' with algorithm '%s'. Available algorithms: md5, sha1, sha224, sha256, sha384, sha512, sha3_256, sha3_384, sha3_512", d.dest, algorithm)
	}
	if strings.Contains(sum, "://") {
		if sum, err = d.lookUpChecksum(ctx, sum); err != nil {
			return err
		}
	}
	// Sums are often pasted with blanks, or with invisible characters from a web page.
	d.sum = strings.Join(strings.FieldsFunc(strings.ToLower(sum), func(r rune) bool { return (r < '0' || r > '9') && (r < 'a' || r > 'z') }), "")
	if d.sum == "" || strings.Trim(d.sum, "0123456789abcdef") != "" {
		return kit.Failf("The checksum format is invalid")
	}
	return nil
}

func (d *download) lookUpChecksum(ctx context.Context, address string) (string, error) {
	const longestList = 64 << 20
	reply, err := d.send(ctx, d.request(address))
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	list, err := io.ReadAll(io.LimitReader(reply.Body, longestList))
	if err != nil {
		return "", err
	}
	name := path.Base(httpclient.URLPath(d.URL))
	if sum := findChecksum(string(list), name); sum != "" {
		return sum, nil
	}
	return "", kit.Failf("Unable to find a checksum for file '%s' in '%s'", name, address)
}

// findChecksum reads a bare sum, or a list in the form of GNU, BSD or OpenSSL.
func findChecksum(list, name string) string {
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		if _, rest, isBSD := strings.Cut(line, "("+name+")"); isBSD {
			if sum, found := strings.CutPrefix(strings.TrimLeft(rest, " "), "= "); found { // OpenSSL has no blank before the sign
				return sum
			}
		}
		if at := strings.IndexAny(line, " \t"); at > 0 {
			listed := strings.TrimLeft(line[at:], " \t*")
			if strings.TrimPrefix(listed, "./") == name || strings.TrimLeft(listed, "./") == name {
				return line[:at]
			}
		}
	}
	return ""
}

// save streams the body beside dest, and puts it in place only if it is whole, right and new.
func (d *download) save(ctx context.Context, body io.Reader) error {
	if d.TmpDest != "" {
		spooled, err := d.spool(body)
		if err != nil {
			return err
		}
		defer spooled.Close()
		body = spooled
	}
	replacement, err := d.t.Disk.NewReplacement(d.dest, d.MayOverwrite(d.t))
	if err != nil {
		return kit.Failf("Destination %s is not writable: %s", sys.Dir(d.dest), sys.Strerror(err))
	}
	defer replacement.Discard()
	identity, md5sum, wanted := sha1.New(), md5.New(), sys.NewHash(d.algorithm)
	sinks := []io.Writer{replacement, identity, md5sum}
	if wanted != nil {
		sinks = append(sinks, wanted)
	}
	if _, err := io.Copy(io.MultiWriter(sinks...), body); err != nil {
		return kit.Failf("failed to create temporary content file: %s", sys.ErrorText(err))
	}
	d.result["src"], d.result["checksum_src"] = d.URL, hexSum(identity)
	if wanted != nil && hexSum(wanted) != d.sum {
		return kit.Failf("The checksum for %s did not match %s; it was %s.", d.dest, d.sum, hexSum(wanted))
	}
	previous, err := d.t.Disk.Digest(d.dest, sha1.New())
	if err == nil {
		d.result["checksum_dest"] = previous
	}
	if previous != hexSum(identity) {
		if err := d.Commit(ctx, d.t, replacement, d.backUp); err != nil {
			return err
		}
	}
	changed, err := d.Apply(ctx, d.t, d.dest, nil)
	d.result["changed"], d.result["md5sum"] = changed || previous != hexSum(identity), hexSum(md5sum)
	return err
}

func hexSum(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)) }

func (d *download) spool(body io.Reader) (*os.File, error) {
	folder := d.t.Path(d.TmpDest)
	if !sys.Exists(folder) {
		return nil, kit.Failf("%s directory does not exist.", folder)
	} else if !sys.IsDir(folder) {
		return nil, kit.Failf("%s is a file but should be a directory.", folder)
	}
	d.t.Environ = d.t.Environ.With("TMPDIR=" + folder)
	return d.t.Spool(body)
}

func (d *download) backUp(*sys.Replacement) error {
	if !d.Backup {
		return nil
	}
	name, err := d.t.Backup(d.dest)
	if name != "" {
		d.result["backup_file"] = name
	}
	return err
}
