package shmem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A Name is random.
type Name [16]byte

const prefix = "gouda-"

func (n Name) path() string { return filepath.Join(folder(), fmt.Sprintf("%s%x", prefix, n)) }

func create(name Name) (*os.File, error) {
	sweep()
	return os.OpenFile(name.path(), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// sweep removes the files of processes that ended without closing them.
var sweep = sync.OnceFunc(func() {
	paths, _ := filepath.Glob(filepath.Join(folder(), prefix+strings.Repeat("[0-9a-f]", 2*len(Name{})))) // the pattern is sound
	for _, path := range paths {
		// A new file is not locked yet.
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Minute && !isHeld(path) {
			_ = os.Remove(path) // it may have gone
		}
	}
})

// A Token is an empty file that shows other processes that its holder has something still.
type Token struct {
	Name Name
	file *os.File
}

// Hold makes a token.
func Hold(name Name) (*Token, error) {
	file, err := create(name)
	if err != nil {
		return nil, err
	}
	t := &Token{name, file}
	if !tryLock(file, Size, 1) {
		_ = t.Close() // the error below says more
		return nil, fmt.Errorf("%s cannot be locked", file.Name())
	}
	return t, nil
}

// Close gives the token up.
func (t *Token) Close() error {
	err := t.file.Close()
	_ = os.Remove(t.file.Name()) // it is not held, in any case
	return err
}

// IsHeld reports whether a token is neither closed nor of a process that has ended.
func IsHeld(name Name) bool { return isHeld(name.path()) }

func isHeld(path string) bool {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // another user's is taken on trust
	}
	defer file.Close()
	return !tryLock(file, Size, MaxUsers)
}
