package nccl

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// interfaceVariable tells NCCL where to listen. A value that starts with = is an exact name.
const (
	interfaceVariable = "NCCL_SOCKET_IFNAME"
	loopback          = "=lo"
	anyInterface      = "" // NCCL chooses
)

// namesInterface reports whether the user has chosen NCCL's interface, in any place that NCCL reads.
func (env environment) namesInterface() bool {
	if env(interfaceVariable) != "" {
		return true
	}
	own := cmp.Or(env("NCCL_CONF_FILE"), filepath.Join(env("HOME"), ".nccl.conf"))
	return slices.ContainsFunc([]string{own, "/etc/nccl.conf"}, func(file string) bool {
		text, _ := os.ReadFile(file) // NCCL too passes over what it cannot read
		return strings.Contains("\n"+string(text), "\n"+interfaceVariable+"=")
	})
}

// interfaceOf returns the interface for a rank with that address in the rendezvous, since NCCL's own
// choice may be one that the others cannot reach. It leaves InfiniBand to NCCL, which prefers it.
func interfaceOf(own netip.Addr) string {
	if !own.IsValid() {
		return loopback
	}
	choice := anyInterface
	all, _ := net.Interfaces() // if they cannot be listed, NCCL will say so
	for _, i := range all {
		if i.Flags&net.FlagUp == 0 || i.Flags&net.FlagLoopback != 0 {
			continue
		}
		addresses, _ := i.Addrs()
		for _, a := range addresses {
			if strings.HasPrefix(i.Name, "ib") {
				return anyInterface
			}
			if prefix, err := netip.ParsePrefix(a.String()); err == nil && prefix.Addr() == own {
				choice = "=" + i.Name
			}
		}
	}
	return choice
}

// network is what NCCL has been told. It reads the process's environment and nothing else, and
// keeps the interface of the process's first job.
var network struct {
	sync.Mutex
	started bool
	first   string // the interface
	users   int
	saved   map[string]string // the user's values, while there are users
}

// useNetwork sets the environment for NCCL's joining, until done is called: it hides
// $NCCL_COMM_ID, with which NCCL would disregard IDs, and names an interface if the user has not.
func useNetwork(choice string) (done func()) {
	network.Lock()
	defer network.Unlock()
	if network.users == 0 {
		values := map[string]string{addressVariable: ""}
		if environment(os.Getenv).namesInterface() {
			choice = anyInterface
		} else {
			values[interfaceVariable] = choice
		}
		if !network.started {
			network.started, network.first = true, choice
		}
		network.saved = swapVariables(values)
	}
	network.users++
	return func() {
		network.Lock()
		defer network.Unlock()
		if network.users--; network.users == 0 {
			swapVariables(network.saved)
		}
	}
}

// checkReach refuses a job of several machines if NCCL is bound to loopback.
func checkReach(own netip.Addr) error {
	network.Lock()
	defer network.Unlock()
	if own.IsValid() && network.first == loopback {
		return errors.New("an earlier job of this process, on one machine, has bound NCCL to loopback; name an interface in $" + interfaceVariable + " from the start")
	}
	return nil
}

// swapVariables sets variables, or unsets those that are to be empty, and returns what they were.
func swapVariables(values map[string]string) (old map[string]string) {
	old = map[string]string{}
	for name, value := range values {
		if old[name] = os.Getenv(name); value == "" {
			_ = os.Unsetenv(name) // neither call can fail on these names
		} else {
			_ = os.Setenv(name, value)
		}
	}
	return old
}
