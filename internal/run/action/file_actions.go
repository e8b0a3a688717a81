package action

func fileActions() map[string]Action {
	return map[string]Action{
		"assemble":    {Run: runAssemble, Forgivable: true, Foreground: true},
		"copy":        {Run: runCopy, Forgivable: true, Foreground: true},
		"fetch":       {Run: runFetch, Foreground: true},
		"synchronize": {Run: runSynchronize, Foreground: true},
		"template":    {Run: runTemplate, Forgivable: true, Foreground: true, Tolerates: optionsOfCopy},
		"unarchive":   {Run: runUnarchive, Forgivable: true, Foreground: true},
		"uri":         {Run: runURI, Forgivable: true},
	}
}
