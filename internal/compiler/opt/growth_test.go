package opt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
	"github.com/gouda-gpu/gouda/internal/compiler/opt"
)

func TestMergeChecksGrowsNoFasterThanABlock(t *testing.T) {
	// Allocations stand in for time, which varies.
	work := func(loads int) float64 {
		var text strings.Builder
		text.WriteString("kernel copies args=24\n\targ $x 0\n\tslice $x elem=4\nb0:\n")
		for i := range loads {
			fmt.Fprintf(&text, "\tv%d:i32 = load $x:ptr\n\tstore $x:ptr v%[1]d\n", i)
		}
		text.WriteString("\texit\n")
		return testing.AllocsPerRun(1, func() {
			f, err := ir.Parse(text.String())
			if err != nil {
				t.Fatal(err)
			}
			opt.NewVariant(f, opt.General).Run("merge-checks")
		})
	}
	if short, long := work(250), work(1000); long > 5*short {
		t.Errorf("four times the loads took %.0f allocations, against %.0f", long, short)
	}
}
