package spec

// An Imitation is what a role test's mock host does with a call of a module.
type Imitation int

// The imitations. The last three are CarriedOut where the arguments allow it, and otherwise Recalled.
const (
	CarriedOut Imitation = iota // the real module runs over the overlay; one that cannot is Recalled
	Recalled                    // it is not carried out, and changes something unless the same call came before
	Repeated                    // it is not carried out, and always changes something
	AsService                   // the service module stands in for it
	AsTemporary
	AsFetch
	AsHostname
	AsMount
	AsSoleSetting // Recalled, and a host has only one, whatever the arguments
	AsSync        // Recalled without its action, which reads this machine's SSH files
	AsDatabase
	AsKeys
	AsPackages
)
