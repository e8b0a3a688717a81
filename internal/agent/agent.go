// Package agent runs module calls on the machine that it is on.
package agent

// RunIfInvoked serves as the agent and exits, if the process was started to be one.
// A program that uses package remote calls it first in main, and its tests in TestMain.
func RunIfInvoked() {}
