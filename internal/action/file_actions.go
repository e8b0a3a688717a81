package action

func fileActions() map[string]Action {
	return map[string]Action{}
}
