// Package cusparse is the raw binding of the part of cuSPARSE that gouda uses. It
// follows the rules of package driver.
package cusparse

//go:generate go run -C ../../tools ./bindgen cusparse

import "github.com/gouda-gpu/gouda/internal/dl"

// Load loads the library, once, and returns the path of its file. The first
// call of any function does so too.
func Load() (path string, err error) { return dl.CuSPARSE.Load() }

// Error returns the name of the status and the library's words for it.
func (s Status) Error() string {
	if text, _ := GetErrorString(s); text != "" {
		return s.Name() + ": " + text
	}
	return s.Name()
}
