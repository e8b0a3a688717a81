package remote

import "fmt"

// installedAgents is where a host's administrator may put the agent, which is then not uploaded.
const installedAgents = "/usr/local/libexec/gplay"

// policyAdvice words fapolicyd's refusal. Its stock rules let root run a new program, but nobody else.
func policyAdvice(hash string) string {
	return fmt.Sprintf("fapolicyd is running there, and does not let this user run a program that it does not trust. "+
		"Run one task with become, which leaves the agent in root's ~/.gplay. Then the host's administrator can trust it: "+
		"install -D -m 755 ~root/.gplay/agent-%[1]s %[2]s/agent-%[1]s && "+
		"fapolicyd-cli --file add %[2]s/agent-%[1]s --trust-file gplay && fapolicyd-cli --update", hash, installedAgents)
}
