package cuda

import "github.com/gouda-gpu/gouda/internal/device"

// ForKernel returns a slice that stands for b in a field of a value whose type is an open kernel's
// type argument. In the kernel it is b's elements. On the host it is empty.
//
//	type lookup struct{ table []float32 }
//
//	func (l lookup) Map(i int32) float32 { return l.table[i] }
//
//	err := array.MapWith(s, dst, x, lookup{table.ForKernel()})
func (b Buffer[T]) ForKernel() []T { return device.StandIn(device.Buffer[T](b)) }
