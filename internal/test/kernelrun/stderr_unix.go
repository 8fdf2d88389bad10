//go:build unix

package kernelrun

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func redirectStderr(to *os.File) (restore func() error, err error) {
	saved, err := unix.Dup(unix.Stderr)
	if err != nil {
		return nil, err
	}
	restore = func() error { return errors.Join(unix.Dup2(saved, unix.Stderr), unix.Close(saved)) }
	return restore, unix.Dup2(int(to.Fd()), unix.Stderr)
}
