package galaxy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/sys"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/base/web"
	"github.com/gplay-project/gplay/internal/content/requirements"
	"github.com/gplay-project/gplay/internal/lang/yaml"
	"github.com/gplay-project/gplay/internal/tools/galaxy/archive"
)

// FailureStatuses are the words by which GnuPG says that a signature is no good.
var FailureStatuses = strings.Fields("BADARMOR BADSIG BAD_PASSPHRASE ERROR ERRSIG EXPKEYSIG EXPSIG FAILURE KEYEXPIRED KEYREVOKED " +
	"MISSING_PASSPHRASE NODATA NO_PUBKEY NO_SECKEY REVKEYSIG UNEXPECTED")

var errNoKeyring = errors.New("signatures were provided, but no keyring was configured: give one with --keyring")

// A Quorum says how many signatures must be good.
type Quorum struct {
	count int // 0 for all
	// isStrict fails a collection that has no good signature, even if it has no bad one.
	isStrict bool
}

// ParseQuorum reads a number or "all", with perhaps a plus before it.
func ParseQuorum(text string) (q Quorum, err error) {
	amount, isStrict := strings.CutPrefix(text, "+")
	if q.isStrict = isStrict; amount == "all" {
		return q, nil
	}
	if q.count, err = strconv.Atoi(amount); err != nil || q.count < 1 {
		return q, fmt.Errorf("'%s' is not a count of signatures, such as 1, +1, all or +all", text)
	}
	return q, nil
}

func (q Quorum) isMet(total, good, bad int) bool {
	switch {
	case q.isStrict && good == 0:
		return false
	case q.count == 0:
		return bad == 0
	}
	return total == 0 || good >= q.count
}

// checkSignatures verifies a manifest by the signatures in a receipt, which may be empty, and those at some addresses.
func (t *Tool) checkSignatures(manifest *archive.Manifest, receipt string, addresses []string) error {
	signatures := signaturesIn(receipt)
	if t.Galaxy.Keyring == "" {
		if len(addresses) > 0 {
			return errNoKeyring
		} else if q, _ := ParseQuorum(t.Galaxy.SignatureCount); q.isStrict {
			return errors.New("a good signature is required, but no keyring was configured: give one with --keyring")
		} else if len(signatures) > 0 {
			t.warn(&diag.Error{Msg: "the server has signed collections, and with no keyring their signatures are not verified", Hint: "Give --keyring, or --disable-gpg-verify."})
		}
		return nil
	}
	quorum, err := ParseQuorum(t.Galaxy.SignatureCount)
	if err != nil {
		return err
	}
	fetched, err := value.TryMap(addresses, t.readSignature)
	if err != nil {
		return fmt.Errorf("cannot get a signature: %w", err)
	}
	signatures = append(signatures, fetched...)
	signers := map[string]bool{}
	var complaints []string
	for _, signature := range signatures {
		signer, statuses, err := t.runGPG(manifest.Text, signature)
		if err != nil {
			return err
		} else if len(statuses) == 0 {
			signers[signer] = true
		}
		complaints = append(complaints, slices.DeleteFunc(statuses, func(status string) bool { return slices.Contains(t.Galaxy.IgnoredStatuses, status) })...)
	}
	if !quorum.isMet(len(signatures), len(signers), len(complaints)) {
		reason := fmt.Sprintf("%d of %d signatures are good, and %s must be", len(signers), len(signatures), t.Galaxy.SignatureCount)
		return errors.New("GnuPG signature verification failed: " + strings.Join(append([]string{reason}, complaints...), "; "))
	}
	return nil
}

func signaturesIn(receipt string) (signatures []string) {
	parsed, _ := yaml.LoadData([]byte(receipt), receiptFile)
	fields, _ := parsed.(*value.Dict)
	items, _ := value.Items(fields.Get("signatures"))
	for _, item := range items {
		entry, _ := item.(*value.Dict)
		signatures = append(signatures, entry.Text("signature"))
	}
	return signatures
}

func (t *Tool) readSignature(address string) (string, error) {
	if requirements.IsWeb(address) {
		page, err := t.web.Page(t.ctx, web.Call{Address: address})
		return page.Text, err
	}
	text, err := sys.ReadInput(t.ctx, strings.TrimPrefix(address, "file://"))
	return string(text), err
}

// runGPG returns the fingerprint of who has signed a text, or else the statuses that say what is wrong.
func (t *Tool) runGPG(text []byte, signature string) (signer string, statuses []string, err error) {
	if !sys.IsFile(t.Galaxy.Keyring) {
		return "", nil, fmt.Errorf("the keyring %s does not exist", t.Galaxy.Keyring)
	}
	home, err := t.scratchPath()
	if err != nil {
		return "", nil, err
	}
	signed := filepath.Join(home, archive.ManifestFile)
	if err := cmp.Or(os.Mkdir(home, 0o700), os.WriteFile(signed, text, 0o600)); err != nil {
		return "", nil, err
	}
	// A home of its own, since the user's gpg.conf could add keys or have them fetched.
	outcome, err := sys.Run(t.ctx, sys.Command{Env: t.env, Stdin: strings.NewReader(signature), Argv: []string{
		"gpg", "--homedir=" + home, "--batch", "--no-tty", "--no-autostart", "--status-fd=1", "--no-default-keyring", "--keyring=" + t.Galaxy.Keyring, "--verify", "-", signed,
	}})
	if err != nil {
		return "", nil, fmt.Errorf("cannot run gpg: %w", err)
	}
	for line := range strings.Lines(outcome.Stdout) {
		if words := strings.Fields(line); len(words) > 2 && words[1] == "VALIDSIG" {
			signer = words[len(words)-1] // the primary key's
		} else if len(words) > 1 && slices.Contains(FailureStatuses, words[1]) {
			statuses = append(statuses, words[1])
		}
	}
	if len(statuses) == 0 && (outcome.Status != 0 || signer == "") {
		statuses = []string{strings.TrimSpace("gpg has not verified it: " + outcome.Stderr)}
	}
	return signer, statuses, nil
}
