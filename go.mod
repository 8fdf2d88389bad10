module github.com/gouda-gpu/gouda

go 1.26.0

require (
	codeberg.org/sbinet/npyio v0.14.0
	github.com/ebitengine/purego v0.11.3
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.36.0
	golang.org/x/tools v0.54.0
	gonum.org/v1/gonum v0.18.0
)

require (
	github.com/nlpodyssey/gopickle v0.3.0 // indirect
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
)

tool (
	github.com/gouda-gpu/gouda/cmd/gouda
	golang.org/x/tools/cmd/stringer
)
