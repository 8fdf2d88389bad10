// Package patterns holds a kernel for each optimisation. A line "want VARIANT N PATTERN"
// says how many lines of that variant's PTX match; N+ means at least N. A check is a call.
package patterns

import (
	"github.com/gouda-gpu/gouda/kernel"
	"github.com/gouda-gpu/gouda/kernel/math32"
)

// want general 1 call
// want fast 0 call
// want fast 1 ld.global.nc.f32
// want fast 1 fma.rn.f32
// want fast 1 bra
// want fast 0 nctaid
// want fast 0 setp.*64
// want wide 1 ld.global.nc.v4.f32
// want wide 1 st.global.v4.f32
//
//gouda:kernel
func axpy(t kernel.Thread, a float32, x, y []float32) {
	for i := range t.Range(len(y)) {
		y[i] += a * x[i]
	}
}

// want general 0 fma
//
//gouda:kernel strict
func strictAxpy(t kernel.Thread, a float32, x, y []float32) {
	for i := range t.Range(len(y)) {
		y[i] += a * x[i]
	}
}

// want general 0 fma
//
//gouda:kernel
func roundedProduct(t kernel.Thread, a float32, y []float32) {
	for i := range t.Range(len(y)) {
		y[i] += float32(a * y[i])
	}
}

// want general 0 call
//
//gouda:kernel unchecked
func uncheckedGather(t kernel.Thread, dst, src, index []int32) {
	for i := range t.Range(len(dst)) {
		dst[i] = src[index[i]]
	}
}

// The general variant has a loop with no checks, unrolled, and a checked one. In
// the wide one four lanes share each element of a.
//
// want general 3 call
// want general 4 nounroll
// want general 4+ fma
// want fast 0 call
// want wide 0 call
// want wide 5+ ld.global.nc.v4.f32
// want wide 1 minnctapersm
//
//gouda:kernel
func product(t kernel.Thread, c, a, b []float32, n int) {
	for x, y := range t.Range2D(n, n) {
		var sum float32
		for k := range n {
			sum += a[y*n+k] * b[k*n+x]
		}
		c[y*n+x] = sum
	}
}

// want fast 0 call
// want wide 3 ld.global.nc.v4.f32
// want wide 1 st.global.v4.f32
//
//gouda:kernel
func interior(t kernel.Thread, dst, src []float32, w, h int) {
	for x, y := range t.Range2D(w, h) {
		if x == 0 || y == 0 || x == w-1 || y == h-1 {
			continue
		}
		i := y*w + x
		dst[i] = src[i] + src[i-1] + src[i+1] + src[i-w] + src[i+w]
	}
}

// want fast 0 call
//
//gouda:kernel
func clampedByIf(t kernel.Thread, dst, src []float32) {
	for i := range t.Range(len(dst)) {
		j := i + 3
		if j >= len(dst) {
			j = len(dst) - 1
		}
		dst[i] = src[j] + src[max(i-3, 0)]
	}
}

// want fast 0 call
// want fast 0 (div|rem).[su]64
// want general 1 div.u32
//
//gouda:kernel
func flatTranspose(t kernel.Thread, dst, src []float32, w, h int) {
	for i := range t.Range(w * h) {
		dst[i%w*h+i/w] = src[i]
	}
}

// want fast 0 call
//
//gouda:kernel
func rowSlices(t kernel.Thread, sums, x []int32, w int) {
	for y := range t.Range(len(sums)) {
		var sum int32
		for _, v := range x[y*w : (y+1)*w] {
			sum += v
		}
		sums[y] = sum
	}
}

// Only the loaded index is still checked in the unrolled loop, four to a branch.
//
// want fast 8 call
// want fast 3+ and.pred
//
//gouda:kernel
func sparseRows(t kernel.Thread, y []float64, start, column []int32, value, x []float64) {
	for row := range t.Range(len(y)) {
		var sum float64
		for k := start[row]; k < start[row+1]; k++ {
			sum += value[k] * x[column[k]]
		}
		y[row] = sum
	}
}

// Of evenly spaced indexes only the first and the last are tested on the usual path.
//
// want general 6 call
// want general 1 and.pred
//
//gouda:kernel
func spaced(t kernel.Thread, x []int32, at int, step uint16) {
	s := int(step)
	x[at+5*s] = x[at] + x[at+s] + x[at+2*s] + x[at+3*s] + x[at+4*s]
}

// want fast 0 call
// want fast 0 cvta
// want fast 3 bar.sync
// want fast 4 ld.shared.v4.f32
// want fast 16 fma
//
//gouda:kernel
func tiles(t kernel.Thread, c, a, b []float32, n int) {
	as, bs := kernel.Shared[[16][16]float32](t), kernel.Shared[[16][16]float32](t)
	x, y, at := t.ThreadIdx().X, t.ThreadIdx().Y, t.Global()
	var sum float32
	for k0 := 0; k0 < n; k0 += 16 {
		as[y][x], bs[y][x] = a[at.Y*n+k0+x], b[(k0+y)*n+at.X]
		t.SyncBlock()
		for k := range 16 {
			sum += as[y][k] * bs[k][x]
		}
		t.SyncBlock()
	}
	c[at.Y*n+at.X] = sum
}

// want fast 0 v4
// want aligned 1 ld.global.nc.v4.f32
//
//gouda:kernel
func fields(t kernel.Thread, lengths []float32, points [][4]float32) {
	p := points[t.Global().X]
	lengths[t.Global().X] = p[0] + p[1] + p[2] + p[3]
}

// want general 0 \.local
//
//gouda:kernel
func localArray(t kernel.Thread, x []int32) {
	var window [8]int32
	for i := range window {
		window[i] = x[i]
	}
	for i := range window {
		x[i] = window[7-i]
	}
}

// want wide 1 ld.global.nc.v4.u32
// want wide 17 red.relaxed.cta.shared.add
//
//gouda:kernel
func countBytes(t kernel.Thread, bins []int32, data []byte) {
	local := kernel.Shared[[256]int32](t)
	local[t.ThreadIdx().X] = 0
	t.SyncBlock()
	for i := range t.Range(len(data)) {
		kernel.AtomicAdd(&local[data[i]], 1)
	}
	t.SyncBlock()
	bins[t.ThreadIdx().X] = local[t.ThreadIdx().X]
}

// want wide 1 ld.global.nc.v2.f64
//
//gouda:kernel
func total(t kernel.Thread, sum, x []float64) {
	var own float64
	for i := range t.Range(len(x)) {
		own += x[i]
	}
	kernel.AtomicAdd(&sum[0], own)
}

// want fast 0 setp.lt.f32
// want fast 0 selp
//
//gouda:kernel
func softened(t kernel.Thread, x []float32) {
	for i := range t.Range(len(x)) {
		x[i] = math32.Rsqrt(0.5 + x[i]*x[i])
	}
}

// want general 0 \.local
// want general 1 ld.param.u8
//
//gouda:kernel
func lookUp(t kernel.Thread, x []uint8, table [200]uint8) {
	for i := range t.Range(len(x)) {
		x[i] = table[x[i]]
	}
}

// want fast 0 call
// want fast 1 st.global
//
//gouda:kernel
func portedProduct(t kernel.Thread, c, a, b []float32, n, depth int32) {
	x, y := int32(t.Global().X), int32(t.Global().Y)
	if x >= n || y >= n {
		return
	}
	for k := int32(0); k < depth; k++ {
		c[y*n+x] += a[y*depth+k] * b[k*n+x]
	}
}

// Loads that stand behind no branch can be merged.
//
// want aligned 5 ld.global.nc.v4.f32
//
//gouda:kernel
func countPositive(t kernel.Thread, count []int32, x []float32) {
	for _, v := range x {
		if v > 0 {
			kernel.AtomicAdd(&count[0], 1)
		}
	}
}

// want general 0 relaxed.gpu.global.(add|cas)
// want general 1 red.relaxed.sys.global.add
// want general 1 atom.relaxed.sys.global.cas
// want general 2 ld.relaxed.sys.global
// want general 1 st.relaxed.sys.global
//
//gouda:kernel
func acrossDevices(t kernel.Thread, n []int32, x []float32) {
	kernel.AtomicAddSystem(&n[0], 1)
	kernel.AtomicMaxSystem(&x[0], 1)
	kernel.AtomicStoreSystem(&n[1], kernel.AtomicLoadSystem(&n[2]))
}

// want general 1 gridid
//
//gouda:kernel
func waits(t kernel.Thread, flag []int32) {
	for kernel.AtomicLoad(&flag[0]) == 0 {
	}
}

// want general 0 gridid
//
//gouda:kernel
func claims(t kernel.Thread, owner, wanted []int32) {
	for _, i := range wanted {
		if kernel.AtomicCompareAndSwap(&owner[i], 0, 1) {
			kernel.AtomicAdd(&owner[0], 1)
		}
	}
}

// want aligned 1 st.global.v4
//
//gouda:kernel
func expandsRuns(t kernel.Thread, out, values []byte, size int) {
	for row := range t.Range(len(values)) {
		text, value := out[row*size:][:size], values[row]
		for i := range text {
			if value&1 != 0 {
				value = values[value]
			}
			text[i] = value
			value++
		}
	}
}

// want wide 0 div\.
// want wide 1 st.global.v4
//
//gouda:kernel
func splitsFlatIndex(t kernel.Thread, out, in, scale []float32, images, channels, h, w int) {
	for i := range t.Range(images * channels * h * w) {
		out[i] = in[i] * scale[i/(h*w)%channels]
	}
}

// want fast 1 activemask
//
//gouda:kernel
func windowAtEdges(t kernel.Thread, out, in []float32, w, h int) {
	for x, y := range t.Range2D(w, h) {
		var sum float32
		for i := range 9 {
			if u, v := x+i%3-1, y+i/3-1; 0 <= u && u < w && 0 <= v && v < h {
				sum += in[v*w+u]
			}
		}
		out[y*w+x] = sum
	}
}

// want fast 1+ max.s32
//
//gouda:kernel
func bestRun(t kernel.Thread, out []int, x []int8, n, penalty int) {
	for row := range t.Range(len(out)) {
		best, run := 0, 0
		for _, v := range x[row*n:][:n] {
			run = max(run+int(v)-penalty, 0)
			best = max(best, run)
		}
		out[row] = best
	}
}

// want fast 0 vote.sync
//
//gouda:kernel
func sumOfWholeWarps(t kernel.Thread, out, x []float32) {
	if row := t.Global().X / kernel.WarpSize; row < len(out) {
		out[row] = kernel.WarpReduce(t, x[t.Global().X], func(a, b float32) float32 { return a + b })
	}
}

// want fast 0 vote.sync
//
//gouda:kernel
func sumOfEachWarpsRow(t kernel.Thread, out, x []float32) {
	for row := range t.RangeWarps(len(out)) {
		out[row] = kernel.WarpReduce(t, x[row*kernel.WarpSize+t.Lane()], func(a, b float32) float32 { return a + b })
	}
}

type best struct {
	value float32
	lane  int
}

// Each of five steps passes two words.
//
// want general 10 shfl.sync.bfly
//
//gouda:kernel unchecked
func lastLaneAndSum(t kernel.Thread, out []int, x []float32) {
	out[0] = kernel.WarpReduce(t, best{x[t.Lane()], t.Lane()}, func(a, b best) best { return best{a.value + b.value, max(a.lane, b.lane)} }).lane
}

// The first bit of a ballot names the winner.
//
// want general 1 brev
//
//gouda:kernel unchecked
func bestLane(t kernel.Thread, out []int, x []float32) {
	out[0] = kernel.WarpReduce(t, best{x[t.Lane()], t.Lane()}, func(a, b best) best {
		if b.value > a.value {
			return b
		}
		return a
	}).lane
}

// want general 1 add.s64
//
//gouda:kernel unchecked
func smallTerms(_ kernel.Thread, sum []int, x, y, z []int16) {
	sum[0] = sum[0] + int(x[0]) + int(y[0]) + int(z[0])
}

// want general 0 and.b
//
//gouda:kernel unchecked
func clampedQuotient(_ kernel.Thread, x []int32) {
	x[0] = min(max(x[0]/16, 0), 255)
}

// want general 0 ld.shared
// want fast 1+ ld.shared
//
//gouda:kernel
func tableByValue(t kernel.Thread, out []byte, next [256]byte, steps int) {
	for i := range t.Range(len(out)) {
		for range steps {
			out[i] = next[out[i]]
		}
	}
}

// want general 1+ selp
//
//gouda:kernel
func leftOrRight(_ kernel.Thread, x []int32, left, right int, turn bool) {
	var p *int32
	if turn {
		p = &x[left]
	} else {
		p = &x[right]
	}
	*p = 1
}

// want aligned 1 ld.global.nc.v4
//
//gouda:kernel
func digitsOfEachRow(t kernel.Thread, out []int, text []byte, width int) {
	for row := range t.Range(len(out)) {
		n := 0
		for j := 0; j < width && text[row*width+j]-'0' < 10; j++ {
			n = 10*n + int(text[row*width+j]-'0')
		}
		out[row] = n
	}
}

type treeNode struct {
	limit       float32
	left, right int32
	leaf        bool
}

// Fields of different sizes share a vector.
//
// want aligned 1 ld.global.nc.v4
// want aligned 0 ld.global.nc.u8
//
//gouda:kernel
func mixedFields(t kernel.Thread, out []int32, nodes []treeNode) {
	n := nodes[t.Global().X]
	if out[t.Global().X] = n.left; n.leaf || n.limit < 0 {
		out[t.Global().X] = n.right
	}
}

// want fast 1 st.global.u32
//
//gouda:kernel
func copiesBytes(t kernel.Thread, out, text []byte, starts []int32) {
	for i := range t.Range(len(starts) - 1) {
		to := out[starts[i]:starts[i+1]]
		for j, c := range text[:len(to)] {
			to[j] = c
		}
	}
}

// want fast 2+ ld.shared.v4
// want fast 0 ld.shared.f32
//
//gouda:kernel
func sharedPoints(t kernel.Thread, out []float32, n int) {
	points := kernel.Shared[[64]struct{ x, y, z float32 }](t)
	points[t.ThreadIdx().X].x = out[t.Global().X]
	t.SyncBlock()
	var sum float32
	for _, p := range points[:n] {
		sum += p.x*p.y + p.z
	}
	out[t.Global().X] = sum
}

// A pixel is unpacked after its if, and only the long way converts to 64 bits.
//
// want aligned 2 cvt.rzi.s32.f32
// want aligned 0 cvt.rn.f32.u
//
//gouda:kernel
func samplesPlane(t kernel.Thread, out []float32, pixels [][4]byte, places [][2]float32, w, h int) {
	for i := range t.Range(len(out)) {
		x, y := int(places[i][0]), int(places[i][1])
		var sum float32
		for corner := range 4 {
			var p [4]byte
			if x, y := x+corner%2, y+corner/2; x >= 0 && x < w && y >= 0 && y < h {
				p = pixels[y*w+x]
			}
			sum += float32(p[0])*float32(p[1]) + float32(p[2])*float32(p[3])
		}
		out[i] = sum
	}
}

// want fast 1 setp.l[te].u32 .*, (9|10);
// want fast 0 , 57;
//
//gouda:kernel
func digitValue(t kernel.Thread, out []int32, text []byte) {
	if c := text[t.Global().X]; '0' <= c && c <= '9' {
		out[t.Global().X] = int32(c - '0')
	}
}

// want fast 0 setp.*64 .*%r
// want fast 1 min.s64
//
//gouda:kernel
func countsAbove(t kernel.Thread, out []int32, x [][8]byte, limit int) {
	for i := range t.Range(len(out)) {
		var n int32
		for _, v := range x[i] {
			if int(v) > limit {
				n++
			}
		}
		out[i] = n
	}
}

// The loads of x and y start before the check of the kind.
//
// want fast 2 nanosleep
//
//gouda:kernel
func scalesByKind(t kernel.Thread, x, y, scales []float32, kinds []uint8) {
	for i := range t.Range(len(x)) {
		s := scales[kinds[i]]
		x[i] *= s
		y[i] *= s
	}
}

// A triangular nest that is too large to unroll whole stays a nest.
//
// want general 1 rcp.rn.f32
//
//gouda:kernel
func triangular(t kernel.Thread, x []float32) {
	var rates [100]float32
	copy(rates[:], x)
	for step := range 40 {
		scale := 1 / rates[step]
		for i := step + 1; i < len(rates); i++ {
			rates[i] += scale * rates[i-1]
		}
	}
	x[0] = rates[99]
}
