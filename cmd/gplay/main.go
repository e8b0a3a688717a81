// Command gplay runs Ansible playbooks.
package main

import (
	"os"

	"github.com/gplay-project/gplay/internal/agent"
	"github.com/gplay-project/gplay/internal/cli"
)

func main() {
	agent.RunIfInvoked()
	os.Exit(cli.Main(os.Args))
}
