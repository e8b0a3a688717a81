//go:build embedagents

package agentbin

import _ "embed"

// "make build" packs these files. Those of a platform which it leaves out are empty.
var (
	//go:embed packed/gplay-agent-linux-amd64.gz
	amd64Gzip string
	//go:embed packed/gplay-agent-linux-amd64.zst
	amd64Zstd string
	//go:embed packed/gplay-agent-linux-arm64.gz
	arm64Gzip string
	//go:embed packed/gplay-agent-linux-arm64.zst
	arm64Zstd string
)

func embeddedFiles() map[string]*Agent {
	return map[string]*Agent{
		"linux-amd64": {Gzip: amd64Gzip, Zstd: amd64Zstd},
		"linux-arm64": {Gzip: arm64Gzip, Zstd: arm64Zstd},
	}
}
