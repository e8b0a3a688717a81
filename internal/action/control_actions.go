package action

func controlActions() map[string]Action {
	return map[string]Action{}
}
