//go:build !nogpu

package harness

import "github.com/ebitengine/purego"

type library struct{ handle uintptr }

func openLibrary(path string) (*library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	return &library{handle}, nil
}

func (l *library) lookup(name string) (f peerFunc, err error) {
	symbol, err := purego.Dlsym(l.handle, name)
	if err != nil {
		return nil, err
	}
	purego.RegisterFunc(&f, symbol)
	return f, nil
}
