package nccl

import "time"

// NCCL opens its sockets without close-on-exec. A program that a rank starts would keep them open
// after the rank's death, which the other ranks then do not notice.

// A socketWatch finds the sockets that were opened after it was made. Those that the process could
// already pass on are its own business, and Go opens none that way.
type socketWatch struct {
	earlier map[uint64]bool // by inode
}

func watchSockets() *socketWatch {
	w := &socketWatch{earlier: map[uint64]bool{}}
	for _, inode := range inheritableSockets {
		w.earlier[inode] = true
	}
	return w
}

// hide keeps the new sockets from programs that the process starts.
func (w *socketWatch) hide() {
	for fd, inode := range inheritableSockets {
		if !w.earlier[inode] {
			closeOnExec(fd)
		}
	}
}

// hideIfSlow follows a call in which NCCL may have connected to a rank. That takes milliseconds,
// and a quick call must not pay for a search.
func (w *socketWatch) hideIfSlow(start time.Time) {
	if time.Since(start) > 500*time.Microsecond {
		w.hide()
	}
}
