//go:build !linux && !windows

package shmem

import (
	"errors"
	"os"
	"unsafe"
)

// There is no GPU on these systems, so nothing to share.

func folder() string { return os.TempDir() }

func mapFile(*os.File) (memory unsafe.Pointer, unmap func() error, err error) {
	return nil, nil, errors.ErrUnsupported
}

func tryLock(*os.File, int, int) bool { return true }
func unlock(*os.File, int, int)       {}
