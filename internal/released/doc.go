// Package released tests that what earlier releases generated still builds and runs.
// docs/compatibility.md says how its testdata is kept.
package released
