package lookups

// Source is where a lookup's results come from, which decides whether a resume may run it again.
type Source int

// The sources.
const (
	Content     Source = iota // the playbook's variables, templates, settings and inventory
	Environment               // gplay's own
	Files                     // on the controller
	Chance
	Acts // a program, a server, or a file that the lookup itself may write
)

// SourceOf returns the source of a lookup that is native. Any other has only its error to give.
func SourceOf(name string) Source {
	switch short := shortName(name); {
	case plugins()[short].reach == sideEffects:
		return Acts
	case short == "env":
		return Environment
	case short == "random_choice":
		return Chance
	case plugins()[short].reach == readsFiles:
		return Files
	}
	return Content
}
