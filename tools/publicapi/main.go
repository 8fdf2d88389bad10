// Publicapi copies the archive that "apidiff -m -w" wrote to standard output, with only the
// packages that users can rely on.
package main

import (
	"archive/zip"
	"log"
	"os"
	"regexp"
)

// The module's root holds only tests.
var private = regexp.MustCompile(`/(internal|examples|bench|cmd)(/|\.x$)|/gouda\.x$`)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: publicapi archive")
	}
	all, err := zip.OpenReader(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	public := zip.NewWriter(os.Stdout)
	for _, entry := range all.File {
		if private.MatchString(entry.Name) {
			continue
		}
		if err := public.Copy(entry); err != nil {
			log.Fatal(err)
		}
	}
	if err := public.Close(); err != nil {
		log.Fatal(err)
	}
}
