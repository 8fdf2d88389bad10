package launch

import (
	"fmt"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/abi/fingerprint"
)

// A sourceFile has a file's declarations, as the program was built, by hash.
type sourceFile map[string]fingerprint.Declaration

func (c *Code) source(name string) sourceFile {
	file, ok := c.sources[name]
	if !ok {
		file = sourceFile{}
		text, _ := c.Files.ReadFile(name) // a missing file has no declarations
		for _, d := range fingerprint.Declarations(text) {
			file[d.Hash] = d
		}
		if c.sources == nil {
			c.sources = map[string]sourceFile{}
		}
		c.sources[name] = file
	}
	return file
}

// followSource finds each declaration that k was compiled from. Edits to host
// code may have moved them, so it moves k's sites along.
func (c *Code) followSource(name string, k *abi.Kernel) error {
	moved := make([]int, len(k.Sites))
	for _, then := range k.Source {
		now, ok := c.source(then.File)[then.Hash]
		if !ok {
			return stale(name, fmt.Sprintf("the declaration that was at %s:%d has changed", then.File, then.Line))
		}
		for i, site := range k.Sites {
			if site.File == then.File && then.Line <= site.Line && site.Line < then.Line+now.Lines {
				moved[i] = now.Line - then.Line
			}
		}
	}
	for i := range k.Sites {
		k.Sites[i].Line += moved[i]
	}
	return nil
}
