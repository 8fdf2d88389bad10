//go:build race

package cpu_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/cpu"
	"github.com/gouda-gpu/gouda/kernel"
)

// rotate needs both of its barriers.
func rotate(first, second bool) func(kernel.Thread) {
	return func(t kernel.Thread) {
		tile, i := kernel.Shared[[64]int](t), t.ThreadIdx().X
		tile[i] = i
		if first {
			t.SyncBlock()
		}
		v := tile[(i+1)%64]
		if second {
			t.SyncBlock()
		}
		tile[i] = v
	}
}

func TestRaceDetectorSeesKernels(t *testing.T) {
	total := 0
	increment := func(kernel.Thread) { total++ }
	cases := map[string]struct {
		racy   bool
		launch cpu.Launch
		kernel func(kernel.Thread)
	}{
		"both barriers":         {false, cooperative(4, 64), rotate(true, true)},
		"no first barrier":      {true, cooperative(1, 64), rotate(false, true)},
		"no second barrier":     {true, cooperative(1, 64), rotate(true, false)},
		"no barrier":            {true, grid(1, 64), rotate(false, false)},
		"atomic update":         {false, grid(4, 64), func(kernel.Thread) { kernel.AtomicAdd(&total, 1) }},
		"update within a block": {true, grid(1, 2), increment},
		"update between blocks": {true, grid(2, 1), increment},
		"update in a Range loop": {true, elastic(), func(t kernel.Thread) {
			for range t.Range(2) {
				total++
			}
		}},
	}
	const variable = "GOUDA_TEST_RACE_CASE"
	if c, ok := cases[os.Getenv(variable)]; ok {
		mustRun(t, c.launch, c.kernel)
		return
	}
	for name, c := range cases {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+name, "GORACE=atexit_sleep_ms=0")
		out, err := child.CombinedOutput()
		if found := strings.Contains(string(out), "DATA RACE"); found != c.racy || (err != nil) != c.racy {
			t.Errorf("%s: want a race: %v; got %v\n%s", name, c.racy, err, out)
		}
	}
}
