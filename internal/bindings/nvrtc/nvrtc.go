// Package nvrtc is the raw binding of the part of NVRTC that gouda uses. It
// follows the rules of package driver.
package nvrtc

//go:generate go run -C ../../tools ./bindgen nvrtc

import "github.com/gouda-gpu/gouda/internal/dl"

// Load loads the library, once, and returns the path of its file. The first
// call of any function does so too.
func Load() (path string, err error) { return dl.NVRTC.Load() }

// Error returns the name of the result.
func (r Result) Error() string { return r.Name() }
