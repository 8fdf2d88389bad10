// Package robust holds only tests. They put the public API through the ways in which GPU
// libraries fail their users: races, exhaustion, faults, a failing driver, and long use.
//
// The soak test runs for a second unless told otherwise:
//
//	go test ./internal/test/robust -run Soak -v -soak 3m -goroutines 1000
package robust

//go:generate go tool gouda gen
