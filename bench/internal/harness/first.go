package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/gouda-gpu/gouda/bench/internal/report"
)

// FirstLaunches returns a suite that times how much longer each of another's Go sides takes the
// first time, when the driver compiles its kernels.
func FirstLaunches(name, title string, of Suite) Suite {
	suite := Suite{Name: name, Title: title, first: true}
	for _, c := range of.Cases {
		suite.Cases = append(suite.Cases, Case{Name: c.Name, Size: c.Size, Setup: c.Setup})
	}
	return suite
}

// childVariable marks a process that takes one sample of each first launch.
const childVariable = "GOUDA_BENCH_FIRST"

// runInChildren takes each round in a new process, which has the driver's cache turned off.
func (suite Suite) runInChildren(opts Options) report.Table {
	const mostRounds = 3 // each sets up every case again
	table := report.Table{Name: suite.Name, Title: suite.Title}
	samples := make([][]float64, len(suite.Cases))
	var failure error
	for range min(opts.Rounds, mostRounds) {
		rows, err := suite.runChild(opts)
		if failure = cmp.Or(failure, err); err == nil {
			table.Rows = rows
			for i, row := range rows {
				samples[i] = append(samples[i], row.Go.Median)
			}
		}
	}
	if failure != nil {
		table.Rows = []report.Row{{Name: "all", Error: failure.Error()}}
		return table
	}
	for i := range table.Rows {
		table.Rows[i].Go = summarize(samples[i], 1)
	}
	return table
}

func (suite Suite) runChild(opts Options) ([]report.Row, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "gouda-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is only litter
	saved := filepath.Join(dir, "results.json")
	child := exec.Command(self, "-save", saved, "-small="+strconv.FormatBool(opts.Small))
	for _, c := range suite.Cases {
		child.Args = append(child.Args, suite.Name+"/"+c.Name)
	}
	child.Env = append(os.Environ(), childVariable+"=1", "CUDA_CACHE_DISABLE=1")
	if out, err := child.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w:\n%s", err, out)
	}
	var results report.Report
	text, err := os.ReadFile(saved)
	if err = errors.Join(err, json.Unmarshal(text, &results)); err != nil {
		return nil, err
	}
	return results.Tables[0].Rows, nil
}

// timeFirst returns by how much the Go side's first call outlasts its second.
func (e *Env) timeFirst(p Pair) (report.Timing, error) {
	// A process's first PTX also loads the driver's compiler, which is no kernel's cost.
	if _, err := e.Device.LoadModule([]byte(".version 8.0\n.target sm_70\n.address_size 64\n.entry e() { ret; }\n")); err != nil {
		return report.Timing{}, err
	}
	goSide, _ := p.Sides()
	first, firstErr := sample(e.Stream, goSide, 1)
	second, secondErr := sample(e.Stream, goSide, 1)
	return summarize([]float64{(first - second).Seconds()}, 1), cmp.Or(firstErr, secondErr)
}
