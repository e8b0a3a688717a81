// Command gplay-agent is the program that gplay uploads to a host to run modules there.
package main

import (
	"fmt"
	"os"

	"github.com/gplay-project/gplay/internal/host/agent"
)

func main() {
	agent.RunIfInvoked()
	fmt.Fprintln(os.Stderr, "gplay-agent is started by gplay, and is of no use on its own")
	os.Exit(2)
}
