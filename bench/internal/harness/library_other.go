//go:build !linux || nogpu

package harness

import (
	"errors"
	"fmt"
)

var errNoPeers = fmt.Errorf("the C++ peers run only on Linux, without the nogpu tag: %w", errors.ErrUnsupported)

type library struct{}

func openLibrary(string) (*library, error) { return nil, errNoPeers }

func (*library) lookup(string) (peerFunc, error) { return nil, errNoPeers }
