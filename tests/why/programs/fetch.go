// Fetches a URL, with no time limit.
package main

import (
	"net/http"
	"os"
)

func main() {
	client := http.Client{Transport: &http.Transport{}}
	if _, err := client.Get(os.Args[1]); err != nil {
		panic(err)
	}
}
