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

func ExampleRun() {
	summary, err := engine.Run(context.Background(), engine.Options{
		Playbooks:  []string{"testdata/deploy.yml"},
		Inventory:  []string{"web,"},
		ExtraVars:  []string{"app_port=8080"},
		Connection: "local",
		Check:      true,
		Diff:       true,
		OnEvent: func(e engine.Event) {
			switch e := e.(type) {
			case engine.PlayStart:
				fmt.Println("play", e.Name, "on", e.Hosts)
			case engine.TaskResult:
				fmt.Printf("%s: %s (changed: %t)\n", e.Task.Name, e.Status, e.Changed)
				for _, diff := range e.Diffs {
					fmt.Printf("  %q becomes %q\n", diff.Before, diff.After)
				}
			case engine.Report:
				for _, f := range e.Failures {
					fmt.Printf("%s failed at line %d: %s\n", f.Host, f.Line, f.Cause)
				}
			}
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("exit status", summary.ExitStatus)
	// Output:
	// play Deploy on [web]
	// Write the settings: ok (changed: true)
	//   "" becomes "port = 8080\n"
	// Check the database: failed (changed: false)
	// web failed at line 9: the database is not ready
	// exit status 2
}

func ExampleList() {
	plays, err := engine.List(context.Background(), engine.Options{
		Playbooks: []string{"testdata/deploy.yml"},
		Inventory: []string{"web,db"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, play := range plays {
		fmt.Println(play.Name, play.Hosts)
		for _, task := range play.Tasks {
			fmt.Println(" ", task.Line, task.Action, task.Name)
		}
	}
	// Output:
	// Deploy [web db]
	//   5 copy Write the settings
	//   9 fail Check the database
}
