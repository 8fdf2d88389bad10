package nccl

import (
	"fmt"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

// rawSocket opens a socket as NCCL does, and returns a test of whether a child has it.
func rawSocket(t *testing.T) (inherited func() bool) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Close(fd) })
	return func() bool { return exec.Command("test", "-S", fmt.Sprint("/proc/self/fd/", fd)).Run() == nil }
}

func TestChildrenInheritOnlyTheProgramsOwnSockets(t *testing.T) {
	own := rawSocket(t)
	d, devs := scriptedGPUs(t, 2)
	id, _ := NewID()
	join := func(rank int) *Comm {
		c, err := JoinID(t.Context(), devs[rank], id, rank, 2)
		if err != nil {
			t.Error(err)
		}
		return c
	}
	first := make(chan *Comm)
	go func() { first <- join(0) }()
	eventually(func() bool { return len(d.Joins()) == 1 })
	whileJoining := rawSocket(t)
	join(1)
	r := newRank(t, <-first)
	if whileJoining() {
		t.Error("a socket from the joining is inherited")
	}
	if later := rawSocket(t); !eventually(func() bool { return !later() }) {
		t.Error("a socket that NCCL's threads open is inherited")
	}
	if r.must(r.Err()); !own() {
		t.Error("the program's own socket is no longer inherited")
	}
}
