package action

func commandActions() map[string]Action {
	return map[string]Action{}
}
