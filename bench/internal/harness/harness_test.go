package harness

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
)

func TestAWrongAnswerFailsItsRow(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		got, want []float32 // nil writes nothing
		failure   string
	}{
		{[]float32{1, 2.0001}, []float32{1, 2}, ""},
		{[]float32{1, 2.1}, []float32{1, 2}, "[1], where Go has 2.1 and the peer 2"},
		{[]float32{nan, 2}, []float32{1, 2}, "[0], where Go has NaN"},
		{[]float32{nan, 2}, []float32{nan, 2}, "1 of 2 values differ"},
		{[]float32{1, 2}, nil, "2 of 2 values differ"},
		{nil, nil, "all 2 values are zero"},
	} {
		setup := func(e *Env) Pair {
			out := Make[float32](e, 2)
			writes := func(values []float32) func() error {
				return func() error { return out.Slice(0, len(values)).CopyFrom(e.Stream, values) }
			}
			return Pair{Go: writes(c.got), Peer: writes(c.want), Check: Agree(e, 1e-3, out)}
		}
		row := Suite{CPU: true, Cases: []Case{{Setup: setup}}}.Run(Options{Rounds: 1}).Rows[0]
		if failed := row.Error != ""; failed != (c.failure != "") || !strings.Contains(row.Error, c.failure) || failed == (row.Go.Median > 0) {
			t.Errorf("%v against %v gave %+v, want the failure %q", c.got, c.want, row, c.failure)
		}
	}
}

func TestSidesTakeTurns(t *testing.T) {
	dev, err := cuda.Open("cpu")
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	var order string
	side := func(name string) func() error {
		return func() error {
			if !strings.HasSuffix(order, name) {
				order += name
			}
			return nil
		}
	}
	// Two warm-ups, and then ab, ba, ab.
	if samples, err := interleave(dev.Stream(), []func() error{side("a"), side("b")}, 3); err != nil || order != "abab"+"abab" || len(samples[1]) != 3 {
		t.Errorf("the sides ran as %s, with samples %v and error %v", order, samples, err)
	}
	broken := errors.New("broken")
	if _, err := interleave(dev.Stream(), []func() error{side("a"), func() error { return broken }}, 3); !errors.Is(err, broken) {
		t.Errorf("got %v, want the side's error", err)
	}
}

func TestQuartilesArePerOperation(t *testing.T) {
	if got := summarize([]float64{50, 10, 40, 20, 3000}, 10); got.Low != 2 || got.Median != 4 || got.High != 5 {
		t.Errorf("got %+v, want 2, 4 and 5", got)
	}
}
