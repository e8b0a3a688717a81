// Package rules holds what a task means wherever it is met. A run, check and explain each go through
// a playbook in their own way, and all ask here which handler answers, whether a role has run, what a
// loop's items are, and what an include loads.
package rules

import (
	"strings"

	"github.com/gplay-project/gplay/internal/base/diag"
	"github.com/gplay-project/gplay/internal/base/value"
	"github.com/gplay-project/gplay/internal/content/loader"
	"github.com/gplay-project/gplay/internal/eval/lookups"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// AsFact returns a value as set_fact stores it. Without native types, it reads yes and no as booleans.
func AsFact(v any, nativeTypes bool) any {
	if text, isText := v.(string); isText && !nativeTypes && len(text) <= len("false") {
		switch word := strings.ToLower(text); word {
		case "true", "yes", "false", "no":
			return word == "true" || word == "yes"
		}
	}
	return value.WithoutTuples(v)
}

// FindFile searches the role, task and playbook folders for name, in their subfolder (such
// as "files") first. Its error lists the places tried. A trailing slash is kept.
func FindFile(scope *vars.Scope, subfolder, name string) (string, error) {
	path, tried := lookups.FindFile(scope.SearchPath(), subfolder, name)
	if path != "" {
		if strings.HasSuffix(name, "/") && !strings.HasSuffix(path, "/") {
			path += "/"
		}
		return path, nil
	}
	hint := ""
	for i := 0; i < len(tried) && hint == ""; i++ {
		hint = loader.SuggestFile(tried[i])
	}
	return "", diag.Errorf(diag.Pos{}, "%s\nSearched in:\n\t%s on the Ansible Controller",
		strings.TrimSpace("Could not find or access '"+name+"' "+hint), strings.Join(tried, "\n\t")).WithCode(diag.MissingFile)
}
