package web

import (
	"strings"

	"github.com/gplay-project/gplay/internal/py/shlex"
)

// NetrcLogin returns what the text of a .netrc file holds for a host.
func NetrcLogin(text, host string) (user, password string) {
	words, err := shlex.SplitComments(text)
	if err != nil {
		words = strings.Fields(text)
	}
	inEntry := false
	for i := 0; i+1 < len(words); i++ {
		switch keyword := words[i]; {
		case inEntry && (keyword == "machine" || keyword == "default"):
			return user, password
		case keyword == "default":
			inEntry = true
			continue
		case keyword == "machine":
			inEntry = words[i+1] == host
		case inEntry && keyword == "login":
			user = words[i+1]
		case inEntry && keyword == "password":
			password = words[i+1]
		}
		i++
	}
	return user, password
}
