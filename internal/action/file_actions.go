package action

func fileActions() map[string]Action {
	return map[string]Action{
		"assemble":    {Run: runAssemble, Foreground: true},
		"copy":        {Run: runCopy, Foreground: true},
		"fetch":       {Run: runFetch, Foreground: true},
		"synchronize": {Run: runSynchronize, Foreground: true},
		"template":    {Run: runTemplate, Foreground: true, Tolerates: optionsOfCopy},
		"unarchive":   {Run: runUnarchive, Foreground: true},
		"uri":         {Run: runURI},
	}
}
