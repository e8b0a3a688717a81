// Command galaxy-server serves a folder of roles and collections as a Galaxy server, for the lab and the benchmark.
// It prints its address once it listens.
//
//	galaxy-server FOLDER 127.0.0.1:0
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/gplay-project/gplay/internal/tools/galaxy/galaxytest"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: galaxy-server FOLDER ADDRESS:PORT")
	}
	listener, err := net.Listen("tcp", os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("http://" + listener.Addr().String())
	log.Fatal(http.Serve(listener, &galaxytest.Server{Folder: os.Args[1]}))
}
