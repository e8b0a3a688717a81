package session

import (
	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// Fork returns a session that a preview may use up, while p stays fit for a run. It reads no inventory and asks
// for no password again, and gives no warning. It must be closed.
func (p *Session) Fork() (*Session, error) {
	fork := &Session{Options: p.Options, Level: p.Level, Pin: p.Pin, Files: p.Files, Inventory: p.Inventory.Clone(), limit: p.limit}
	fork.Warn = func(*diag.Error) {}
	if err := fork.openPlugins(); err != nil {
		return nil, err
	}
	fork.startTemplating()
	fork.Vars = &vars.Manager{
		Engine: fork.Engine, Files: p.Files, Settings: p.Settings, Warn: fork.Warn, Extra: p.Vars.Extra, Inventory: fork.Inventory, Magic: p.Vars.Magic,
	}
	fork.startPlanning()
	return fork, nil
}
