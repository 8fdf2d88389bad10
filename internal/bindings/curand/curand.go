// Package curand is the raw binding of the part of cuRAND that gouda uses. It
// follows the rules of package driver.
package curand

//go:generate go run -C ../../tools ./bindgen curand

import "github.com/gouda-gpu/gouda/internal/dl"

// Load loads the library, once, and returns the path of its file. The first
// call of any function does so too.
func Load() (path string, err error) { return dl.CuRAND.Load() }

// Error returns the name of the status.
func (s Status) Error() string { return s.Name() }
