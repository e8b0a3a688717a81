package services

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gplay-project/gplay/internal/base/sys"
)

func TestParseProperties(t *testing.T) {
	properties := parseProperties("Id=a.service\nExecStart={ path=/bin/sh ; argv[]=sh -c x=1\ny=2 ; }\nDescription={odd\nEmpty=\n")
	assert.Equal(t, []string{"Id", "ExecStart", "Description", "Empty"}, properties.Names())
	assert.Equal(t, "{ path=/bin/sh ; argv[]=sh -c x=1\ny=2 ; }", properties.Text("ExecStart"))
}

func TestParseUnits(t *testing.T) {
	services, unloaded := parseUnits(
		"a.service loaded active running A failed thing\n● b.service not-found inactive dead b\nc.service loaded failed failed C\n",
		"a.service enabled enabled\nc.service disabled\nd.service static -\ne@.service static -\n")
	got := map[string]string{}
	for name, service := range services {
		got[name] = service["state"] + " " + service["status"]
	}
	assert.Equal(t, map[string]string{
		"a.service": "running enabled", "b.service": "stopped not-found", "c.service": "stopped failed",
		"d.service": "unknown static", "e@.service": "unknown static",
	}, got)
	assert.Equal(t, []string{"d.service"}, unloaded)
}

func TestVerbFor(t *testing.T) {
	for state, want := range map[string][2]string{
		"started": {"start", ""}, "stopped": {"", "stop"}, "restarted": {"start", "restart"}, "reloaded": {"start", "reload"},
	} {
		assert.Equal(t, want, [2]string{verbFor(state, false), verbFor(state, true)}, state)
	}
}

func TestReadsAsRunning(t *testing.T) {
	assert.True(t, readsAsRunning(sys.Outcome{Stdout: "deadwood is running\n"}, "deadwood"))
	assert.False(t, readsAsRunning(sys.Outcome{Stdout: "web is not running\n"}, "web"))
	assert.False(t, readsAsRunning(sys.Outcome{Status: 3}, "web"))
}
