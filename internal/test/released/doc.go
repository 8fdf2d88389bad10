// Package released tests that what was written or generated for earlier releases still builds and runs.
// docs/compatibility.md says how its testdata is kept.
package released
