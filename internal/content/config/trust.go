package config

import (
	"slices"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/lang/vault"
)

// TrustHint says how to let check, explain and test run what a project names.
const TrustHint = "If you trust the project, pass --trust-project or set GPLAY_TRUST_PROJECT=1."

// The files that no project can bring with it.
const (
	usersFile   = "~/.ansible.cfg"
	systemsFile = "/etc/ansible/ansible.cfg"
)

// IsProjects reports whether a setting, given by its key and its variable, is from a project's ansible.cfg.
func (s *Settings) IsProjects(key, variable string) bool {
	_, inFile := s.ini[key]
	_, overridden := s.env.Lookup(variable)
	return inFile && !overridden && s.File != systemsFile && s.File != absolute(s.env.ExpandUser(usersFile))
}

// WithoutProjectsPrograms returns the settings less the programs to run and the log to write that a project's
// ansible.cfg names, with a warning for each program.
func (s *Settings) WithoutProjectsPrograms() (safe *Settings, withheld []*diag.Error) {
	safe = new(*s)
	withhold := func(key, program string) {
		withheld = append(withheld, Withheld(s.ini[key].at, "the program that this names ("+program+")"))
	}
	if s.IsProjects("defaults.log_path", "ANSIBLE_LOG_PATH") {
		safe.LogPath = ""
	}
	if key := "gplay.ansible_python"; s.IsProjects(key, "GPLAY_ANSIBLE_PYTHON") && s.AnsiblePython != "" {
		withhold(key, s.AnsiblePython)
		safe.AnsiblePython = ""
	}
	if key := "defaults.vault_password_file"; s.IsProjects(key, "ANSIBLE_VAULT_PASSWORD_FILE") && vault.IsProgram(vault.DefaultID+"@"+s.VaultPasswordFile, s.Environ) {
		withhold(key, s.VaultPasswordFile)
		safe.VaultPasswordFile = ""
	}
	if key := "defaults.vault_identity_list"; s.IsProjects(key, "ANSIBLE_VAULT_IDENTITY_LIST") {
		safe.VaultIdentities = slices.DeleteFunc(slices.Clone(s.VaultIdentities), func(source string) bool {
			runs := vault.IsProgram(source, s.Environ)
			if runs {
				withhold(key, source)
			}
			return runs
		})
	}
	return safe, withheld
}

// Withheld is the warning that something of a project's was not run.
func Withheld(at diag.Pos, what string) *diag.Error {
	return diag.Errorf(at, "%s was not run, as the project is not trusted", what).WithHint(TrustHint)
}
