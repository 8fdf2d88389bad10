package kernelrun

import (
	"os"

	"golang.org/x/sys/windows"
)

func redirectStderr(to *os.File) (restore func() error, err error) {
	set := func(h windows.Handle) error { return windows.SetStdHandle(windows.STD_ERROR_HANDLE, h) }
	return func() error { return set(windows.Stderr) }, set(windows.Handle(to.Fd()))
}
