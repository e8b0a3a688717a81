package action

func fileActions() map[string]Action {
	return map[string]Action{
		"assemble":    {Run: runAssemble},
		"copy":        {Run: runCopy},
		"fetch":       {Run: runFetch},
		"synchronize": {Run: runSynchronize},
		"template":    {Run: runTemplate, Tolerates: optionsOfCopy},
		"unarchive":   {Run: runUnarchive},
		"uri":         {Run: runURI},
	}
}
