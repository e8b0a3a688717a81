//go:build !embedagents

package agentbin

func embeddedFiles() map[string]*Agent { return nil }
