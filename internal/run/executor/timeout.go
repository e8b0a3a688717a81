package executor

import (
	"errors"
	"fmt"
	"time"

	"github.com/gplay-project/gplay/internal/eval/expand"
	"github.com/gplay-project/gplay/internal/eval/rules"
	"github.com/gplay-project/gplay/internal/eval/vars"
)

// timeoutError says that a task's timeout was over.
type timeoutError struct {
	action  string
	seconds int
}

func (e *timeoutError) Error() string {
	return fmt.Sprintf("The %s action failed to execute in the expected time frame (%d) and was terminated", e.action, e.seconds)
}

// limitEvaluations gives each of the task's templates and conditionals as long as its action has. A
// timeout that cannot be evaluated fails the task later, if it is not skipped.
func (j *job) limitEvaluations(scope *vars.Scope) {
	k := rules.Keywords{Scope: scope}
	if seconds := k.Int(j.task.Keyword(expand.Timeout), j.x.Settings.TaskTimeout); seconds > 0 {
		scope.SetTimeLimit(time.Duration(seconds)*time.Second, &timeoutError{j.task.Action, seconds})
	} else {
		scope.SetTimeLimit(0, nil)
	}
}

func isTimeout(err error) bool {
	_, timedOut := errors.AsType[*timeoutError](err)
	return timedOut
}
