package frontend

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

const shareOutYourself = "for work that belongs to one block, write for i := t.ThreadIdx().X; i < n; i += t.BlockDim().X"

var (
	unevenRange = problem{"the count of this Range depends on the thread or its block: a Range is shared out over the whole launch, so elements would be skipped",
		"give every thread the same count; " + shareOutYourself}
	unreachedRange = problem{"whether this Range is reached depends on the thread or its block: a Range is shared out over the whole launch, so elements would be skipped",
		"let every thread reach it, and test inside the loop; " + shareOutYourself}
)

// checkRanges refuses the Range loops on which threads can be seen to disagree.
func (l *lowerer) checkRanges() []Refusal {
	if len(l.ranges) == 0 {
		return nil
	}
	const seen = ir.ByThread | ir.ByBlock
	var refusals []Refusal
	divergence := l.f.FindDivergence()
	for v := range l.f.Values {
		switch {
		case v.Op != ir.OpRangeBegin, !divergence.CanReturn(v.Block): // a launch that gets there faults anyway
		case divergence.Reaching(v.Block)&seen != 0:
			refusals = append(refusals, l.ranges[v].refusal(unreachedRange))
		case divergence.Value(v)&seen != 0:
			refusals = append(refusals, l.ranges[v].refusal(unevenRange))
		}
	}
	return inOrder(refusals)
}
