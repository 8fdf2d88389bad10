package opt

import "github.com/gouda-gpu/gouda/internal/compiler/ir"

// splitSharedSums lets atomic additions of 64 bits to shared memory be made a half at a time, if no
// atomic operation could see one half done. Whole, each is a compare-and-swap loop.
func splitSharedSums(k *Variant) {
	origins, uses := k.FindOrigins(), k.UseCounts()
	var sums []*ir.Value
	for v := range k.Values {
		if !v.Op.IsAtomic() || accessType(v) != ir.I64 {
			continue
		}
		switch space := origins.Of(v.Args[0]).Space(); {
		case space == ir.Shared && v.Op == ir.OpAtomicAdd && v.Int == ir.Relaxed && uses[v.ID] == 0:
			sums = append(sums, v)
		case space == ir.Shared, space == ir.Generic:
			return
		}
	}
	for _, v := range sums {
		v.Int = ir.Unread
	}
}
