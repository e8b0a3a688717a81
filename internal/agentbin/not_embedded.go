//go:build !embedagents

package agentbin

func embeddedFiles() map[string]string { return nil }
