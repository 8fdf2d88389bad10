//go:build !((linux || windows) && (amd64 || arm64)) || nogpu

package dl

import (
	"errors"
	"strings"
	"testing"
)

func TestNothingLoads(t *testing.T) {
	for _, l := range append(Optional, Driver) {
		t.Setenv(l.Env, "/some/file")
		if _, err := (&Proc{Library: l, Symbol: "any"}).Call(nil); !errors.Is(err, ErrNotInstalled) || !strings.Contains(err.Error(), "nogpu") {
			t.Errorf("%s: %v", l.Name, err)
		}
	}
}
