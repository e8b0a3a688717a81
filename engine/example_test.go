package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gplay-project/gplay/engine"
)

func Example() {
	engine.Init()
	summary, err := engine.Run(context.Background(), engine.Options{
		Playbooks: []string{"testdata/greet.yml"},
		Inventory: []string{"web,"},
		ExtraVars: []string{"greeting=Hello"},
		OnResult:  func(r engine.Result) { fmt.Printf("%s on %s: %s %s\n", r.Task, r.Host, r.Status, r.Data) },
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("exit status", summary.ExitStatus, "with", summary.Hosts["web"].OK, "task ok")
	// Output:
	// Greet on web: ok {"msg": "Hello, web", "failed": false, "changed": false}
	// exit status 0 with 1 task ok
}
