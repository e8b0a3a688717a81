package remote

import (
	"fmt"
	"io"
	"slices"
	"unsafe"

	"github.com/gplay-project/gplay/internal/host/agentbin"
)

// uploadPart is how much of an agent is sent before waiting for the host to take it. sshd copies
// its whole backlog for each packet that adds to it, so a full window of 2 MB costs it 150 ms.
const uploadPart = 512 << 10

// upload is the sending of one agent to bootstrap.sh, which checks what it gets. So write errors
// are left to show there, as the end of the script's output.
type upload struct {
	unpacker string // the command that turns the content into the program
	unsent   string
}

// newUpload chooses the form of the program that is quickest to unpack with the host's tools.
func newUpload(program *agentbin.Agent, tools []string) *upload {
	switch {
	case program.Zstd != "" && slices.Contains(tools, "zstd"):
		return &upload{"zstd -dc", program.Zstd}
	case slices.Contains(tools, "gzip"):
		return &upload{"gzip -dc", program.Gzip}
	}
	return &upload{"cat", program.Plain()}
}

// sendPart writes a heading and the next part in the background, as a host may stop reading.
// It reports false if there is nothing left.
func (u *upload) sendPart(stdin io.Writer, heading string) bool {
	part := u.unsent[:min(len(u.unsent), uploadPart)]
	if part == "" {
		return false
	}
	u.unsent = u.unsent[len(part):]
	heading += fmt.Sprintln(len(part), len(u.unsent))
	go func() {
		_, _ = io.WriteString(stdin, heading)
		// A writer may not change what it is given, so a copy for each host would be waste.
		_, _ = stdin.Write(unsafe.Slice(unsafe.StringData(part), len(part)))
	}()
	return true
}
