// Command package-index serves a folder of wheels as a Python package index, for the lab.
//
//	package-index FOLDER 127.0.0.1:8081
package main

import (
	"log"
	"net/http"
	"os"

	"github.com/gplay-project/gplay/internal/eval/pybridge/pyindex/indextest"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: package-index FOLDER ADDRESS:PORT, and then PIP_INDEX_URL=http://ADDRESS:PORT/simple")
	}
	log.Fatal(http.ListenAndServe(os.Args[2], indextest.Index{Folder: os.Args[1]}))
}
