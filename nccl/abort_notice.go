package nccl

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gouda-gpu/gouda/internal/bindings/nccl"
)

// An abortNotice tells a job's ranks on one machine that one of them is about to abort.
//
// An aborted kernel of NCCL's stops waiting, but not sending. The network is cut by then, but a
// rank that shares memory with it takes what comes for a result. Such ranks also share /dev/shm,
// so the notice is a file there, which each reads after its work has finished.
type abortNotice struct {
	file *os.File
	rank int
}

// An abort is what the file holds, if anything.
type abort struct {
	Rank int64
	Time int64 // when all abort, in Unix nanoseconds
}

const abortBytes = 16

// abortDelay lets every keeper see the notice. They abort together, since one that went on would
// pass the others' unfinished sums to the network.
const abortDelay = 3 * pollInterval

func openAbortNotice(id nccl.UniqueId, rank int) (*abortNotice, error) {
	dir := "/dev/shm"
	if runtime.GOOS != "linux" {
		dir = os.TempDir()
	}
	name := fmt.Sprintf("gouda-%x", sha256.Sum256(id.Internal[:]))
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE, 0o600)
	return &abortNotice{file, rank}, err
}

func (n *abortNotice) read() (a abort, posted bool) {
	var data [abortBytes]byte
	if _, err := n.file.ReadAt(data[:], 0); err != nil { // the file is empty, or closed
		return a, false
	}
	_, err := binary.Decode(data[:], binary.NativeEndian, &a)
	return a, err == nil
}

// post gives notice, unless another rank has, and waits until it is time to abort.
func (n *abortNotice) post() (err error) {
	a, posted := n.read()
	if !posted {
		a = abort{int64(n.rank), time.Now().Add(abortDelay).UnixNano()}
		err = binary.Write(n.file, binary.NativeEndian, a)
	}
	time.Sleep(min(time.Until(time.Unix(0, a.Time)), abortDelay))
	return err
}

func (n *abortNotice) unlink() { _ = os.Remove(n.file.Name()) } // another rank may have been first

func (n *abortNotice) close() error { return n.file.Close() }
