package shmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func folder() string { return os.TempDir() }

func mapFile(f *os.File) (memory unsafe.Pointer, unmap func() error, err error) {
	mapping, err := windows.CreateFileMapping(windows.Handle(f.Fd()), nil, windows.PAGE_READWRITE, 0, Size, nil)
	if err != nil {
		return nil, nil, err
	}
	defer windows.CloseHandle(mapping) //nolint:errcheck // the view keeps the mapping
	address, err := windows.MapViewOfFile(mapping, windows.FILE_MAP_WRITE, 0, 0, Size)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address)), func() error { return windows.UnmapViewOfFile(address) }, err
}

func tryLock(f *os.File, start, n int) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, uint32(n), 0, &windows.Overlapped{Offset: uint32(start)}) == nil
}

func unlock(f *os.File, start, n int) {
	_ = windows.UnlockFileEx(windows.Handle(f.Fd()), 0, uint32(n), 0, &windows.Overlapped{Offset: uint32(start)}) // closing unlocks too
}
