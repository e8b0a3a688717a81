package jinja

import (
	"fmt"

	"github.com/gplay-project/gplay/internal/base/value"
)

// Limits that turn a runaway template into an error instead of a crash.
const (
	maxNesting     = 300  // brackets, filters and blocks inside each other
	maxChain       = 5000 // binary operators in a row
	maxCallDepth   = 250  // macros, includes and recursive loops inside each other
	maxValueDepth  = 1000 // containers inside each other
	maxItems       = value.MaxItems
	maxTextSize    = value.MaxTextSize
	maxIntegerBits = 1 << 20
)

var (
	errCallDepth  = fmt.Errorf("macros, includes or loops are nested more than %d deep: is there an endless recursion?", maxCallDepth)
	errValueDepth = fmt.Errorf("a value is nested more than %d deep: does it contain itself?", maxValueDepth)
	errTooMany    = value.ErrTooMany
	errTooLong    = value.ErrTooLong
	errTooLarge   = fmt.Errorf("an integer may not have more than %d bits", maxIntegerBits)
)
