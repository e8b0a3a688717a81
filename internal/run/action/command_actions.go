package action

func commandActions() map[string]Action {
	return map[string]Action{
		"raw": {
			Run:        runRaw,
			Foreground: true,
			Summary:    "Runs a command through the host's login shell, with no agent.",
			Returns:    []string{"rc", "stdout", "stderr", "stdout_lines", "stderr_lines"},
		},
		"script": {Run: runScript, Forgivable: true, Foreground: true},
	}
}
