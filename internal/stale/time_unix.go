//go:build unix

package stale

import (
	"time"

	"golang.org/x/sys/unix"
)

// changeTime is not the time of modification, which a file keeps when it is moved or unpacked.
func changeTime(path string) (time.Time, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return time.Unix(stat.Ctim.Unix()), err
}
