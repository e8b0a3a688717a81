package agent

import (
	"fmt"
	"os"
	"strings"
)

// machineIdentity outlasts a reboot, and not a new installation. Neither part would do alone: containers and
// clones share a machine-id or have none, and hosts that are made from one image share their folders' birth.
func machineIdentity() string {
	id, _ := os.ReadFile("/etc/machine-id")
	return fmt.Sprintf("%s %d", strings.TrimSpace(string(id)), birthOf("/var"))
}
