package action

func systemActions() map[string]Action {
	return map[string]Action{}
}
