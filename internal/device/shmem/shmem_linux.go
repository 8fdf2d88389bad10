package shmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// folder is where the driver has its own shared memory, so containers that use IPC share it.
func folder() string { return "/dev/shm" }

func mapFile(f *os.File) (memory unsafe.Pointer, unmap func() error, err error) {
	memory, err = unix.MmapPtr(int(f.Fd()), 0, nil, Size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return memory, func() error { return unix.MunmapPtr(memory, Size) }, err
}

// setLock uses the locks of an open file, not of a process, which may open a page twice.
func setLock(f *os.File, kind int16, start, n int) error {
	return unix.FcntlFlock(f.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: kind, Start: int64(start), Len: int64(n)})
}

func tryLock(f *os.File, start, n int) bool { return setLock(f, unix.F_WRLCK, start, n) == nil }

func unlock(f *os.File, start, n int) { _ = setLock(f, unix.F_UNLCK, start, n) } // closing unlocks too
