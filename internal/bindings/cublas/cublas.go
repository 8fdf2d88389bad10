// Package cublas is the raw binding of the part of cuBLAS that gouda uses. It
// follows the rules of package driver.
package cublas

//go:generate go run -C ../../tools ./bindgen cublas

import "github.com/gouda-gpu/gouda/internal/dl"

// Load loads the library, once, and returns the path of its file. The first
// call of any function does so too.
func Load() (path string, err error) { return dl.CuBLAS.Load() }

// Error returns the name of the status and the library's words for it.
func (s Status) Error() string {
	if text, _ := GetStatusString(s); text != "" {
		return s.Name() + ": " + text
	}
	return s.Name()
}
