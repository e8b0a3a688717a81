// Command gplay runs Ansible playbooks.
package main

import (
	"os"

	"github.com/gplay-project/gplay/internal/host/agent"
	"github.com/gplay-project/gplay/internal/ui/cli"
)

func main() {
	agent.RunIfInvoked()
	os.Exit(cli.Main(os.Args))
}
