package randkernel_test

import (
	"encoding/gob"
	"errors"
	"os"
	"testing"
)

// saveTrials writes the trials, for -replay. With -lower they need no Go toolchain there.
func saveTrials(t *testing.T) {
	var all []*trial
	for batch := range batches(t) {
		if *lower {
			lowerSource(t, batch)
		}
		for _, tr := range batch {
			if *lower {
				tr.keepOnlyIR()
			}
			all = append(all, &trial{Kernel: tr.Kernel, Cases: tr.Cases, IR: tr.IR})
		}
	}
	file, err := os.Create(*save)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(gob.NewEncoder(file).Encode(all), file.Close()); err != nil {
		t.Fatal(err)
	}
}

// keepOnlyIR leaves out the source, and the positions that only a profiler would show.
func (tr *trial) keepOnlyIR() {
	f := tr.lowered.Clone()
	for v := range f.Values {
		v.Pos = nil
	}
	f.ArgNames = nil
	tr.IR, tr.Kernel.Source = f.String(), ""
}

func savedTrials(t *testing.T) (all []*trial) {
	file, err := os.Open(*replay)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := gob.NewDecoder(file).Decode(&all); err != nil {
		t.Fatal(err)
	}
	return all
}
