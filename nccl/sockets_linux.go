package nccl

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// inheritableSockets yields each socket that exec would leave open, and its inode.
func inheritableSockets(yield func(fd int, inode uint64) bool) {
	entries, _ := os.ReadDir("/proc/self/fd") // CUDA does not work without /proc either
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
			continue
		}
		var file unix.Stat_t
		if unix.Fstat(fd, &file) == nil && file.Mode&unix.S_IFMT == unix.S_IFSOCK && !yield(fd, file.Ino) {
			return
		}
	}
}

func closeOnExec(fd int) { unix.CloseOnExec(fd) }
