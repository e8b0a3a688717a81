package kit

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/secret"
	"github.com/gplay-project/gplay/internal/base/spec"
	"github.com/gplay-project/gplay/internal/base/value"
)

// maskAddresses hides the passwords of the addresses in a failed result, which is always printed. The result of a
// success keeps them, as in Ansible, since a later task may use such an address.
func (m *Module) maskAddresses(result *value.Dict) {
	for key, v := range result.All() {
		if m.Traits.Has(spec.Verbatim) && (strings.HasPrefix(key, "stdout") || strings.HasPrefix(key, "stderr")) {
			continue
		}
		result.Set(key, value.MapTexts(v, secret.MaskPasswords))
	}
}
