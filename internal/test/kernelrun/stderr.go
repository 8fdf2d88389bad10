package kernelrun

import (
	"errors"
	"os"
	"sync"
)

var stderrInUse sync.Mutex

// captureStderr returns what the process writes to standard error during f. println goes
// straight to the operating system, so replacing os.Stderr would not do.
func captureStderr(f func()) (_ string, err error) {
	stderrInUse.Lock()
	defer stderrInUse.Unlock()
	file, err := os.CreateTemp("", "stderr")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	restore, err := redirectStderr(file)
	if err != nil {
		return "", err
	}
	f()
	if err := restore(); err != nil {
		return "", err
	}
	text, err := os.ReadFile(file.Name())
	return string(text), err
}
