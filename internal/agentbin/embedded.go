//go:build embedagents

package agentbin

import _ "embed"

// "make build" packs these files. That of a platform which it leaves out is empty.
var (
	//go:embed packed/gplay-agent-linux-amd64.gz
	linuxAMD64 string
	//go:embed packed/gplay-agent-linux-arm64.gz
	linuxARM64 string
)

func embeddedFiles() map[string]string {
	return map[string]string{"linux-amd64": linuxAMD64, "linux-arm64": linuxARM64}
}
