// Package shmem gives the processes of one machine a page of memory in common, and tells each
// which of the others still have it open, or still hold a token.
package shmem

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"unsafe"
)

const (
	// Size is that of a Page, and a multiple of any system's own.
	Size = 64 << 10
	// MaxUsers is how often a Page can be open at once.
	MaxUsers = 1024
)

// A Page is a mapped file. Each user locks one byte past its end, which the system unlocks
// however the process ends.
type Page struct {
	Memory []byte
	User   int // this one's number, below MaxUsers

	file  *os.File
	unmap func() error
}

// Create makes a page of zeros.
func Create(name Name) (*Page, error) { return open(name, true) }

// Open opens a page that some process has open, or had when it was killed.
func Open(name Name) (*Page, error) { return open(name, false) }

func open(name Name, isNew bool) (_ *Page, err error) {
	var file *os.File
	if isNew {
		file, err = create(name)
	} else {
		file, err = os.OpenFile(name.path(), os.O_RDWR, 0)
	}
	if err != nil {
		return nil, err
	}
	p := &Page{file: file, unmap: func() error { return nil }}
	if err := p.attach(isNew); err != nil {
		_ = p.Close() // err says more
		return nil, err
	}
	return p, nil
}

func (p *Page) attach(isNew bool) error {
	for !tryLock(p.file, Size+p.User, 1) {
		if p.User++; p.User == MaxUsers {
			return fmt.Errorf("%s is open %d times already, or cannot be locked", p.file.Name(), MaxUsers)
		}
	}
	if isNew { // written, so that a full file system is an error now and not a signal later
		if _, err := p.file.Write(make([]byte, Size)); err != nil {
			return err
		}
	}
	if info, err := p.file.Stat(); err != nil || info.Size() != Size {
		return cmp.Or(err, fmt.Errorf("%s is damaged", p.file.Name()))
	}
	memory, unmap, err := mapFile(p.file)
	if err == nil {
		p.Memory, p.unmap = unsafe.Slice((*byte)(memory), Size), unmap
	}
	return err
}

// Has reports whether the user of that number has the page open.
func (p *Page) Has(user int) bool {
	if user == p.User || !tryLock(p.file, Size+user, 1) {
		return true
	}
	unlock(p.file, Size+user, 1)
	return false
}

// Close unmaps the page. Its last user removes it.
func (p *Page) Close() error {
	unlock(p.file, Size+p.User, 1)
	last := tryLock(p.file, Size, MaxUsers)
	err := errors.Join(p.unmap(), p.file.Close())
	if last {
		_ = os.Remove(p.file.Name()) // another may have come or gone meanwhile
	}
	return err
}
