// Package nccl is the raw binding of the part of NCCL that gouda uses. It
// follows the rules of package driver.
package nccl

//go:generate go run -C ../../tools ./bindgen nccl

import "github.com/gouda-gpu/gouda/internal/dl"

// Load loads the library, once, and returns the path of its file. The first
// call of any function does so too.
func Load() (path string, err error) { return dl.NCCL.Load() }

// Error returns the name of the result and the library's words for it.
func (r Result) Error() string {
	if text, _ := GetErrorString(r); text != "" {
		return r.Name() + ": " + text
	}
	return r.Name()
}
