package patterns

import "github.com/gouda-gpu/gouda/kernel"

type curve struct {
	gain  float32
	table [256]float32
}

func (c curve) at(k uint8) float32 { return c.gain * c.table[k] }

func (c curve) twice(k uint8) float32 { return c.at(k) + c.at(k+1) }

type lookup interface{ at(k uint8) float32 }

type banks struct {
	rows [3]struct {
		on bool
		w  [90]int16
	}
	few [5]struct {
		tag int8
		x   float64
	}
}

func (b banks) sum(i, j int) (sum float64) {
	for _, row := range b.rows {
		if row.on {
			sum += float64(row.w[i])
		}
	}
	for _, f := range b.few[:j] {
		sum += f.x
	}
	return sum
}

// want general 0 \.local
//
//gouda:kernel
func valueReceivers(t kernel.Thread, out []float32, x []uint8, c curve, b banks) {
	var boxed lookup = c
	again := c
	again.gain = 2
	for i := range t.Range(len(out)) {
		out[i] = c.twice(x[i]) + again.at(x[i]) + boxed.at(x[i]) + float32(b.sum(int(x[i]), i))
	}
}

// want fast 0 \.local
// want general 1+ \.local
//
//gouda:kernel
func copiesOfElements(t kernel.Thread, out []float32, x []uint8, curves []curve) {
	for i := range t.Range(len(out)) {
		own := curves[i]
		out[i] = 0
		for _, c := range curves[:3] {
			out[i] += c.at(x[i]) * own.twice(x[i])
		}
		for j, w := range own.table {
			out[i] += w * float32(x[j])
		}
	}
}

// want fast 1+ \.local
//
//gouda:kernel
func copyOfWhatChanges(t kernel.Thread, curves []curve, k uint8) {
	before := curves[0]
	curves[0].table[k]++
	curves[0].gain = before.at(k)
}

// want general 0 \.local
//
//gouda:kernel
func copyOfSharedMemory(t kernel.Thread, out []float32) {
	c := kernel.Shared[curve](t)
	i := t.ThreadIdx().X
	c.table[i] = out[i]
	t.SyncBlock()
	out[i] = c.at(uint8(i + 1))
}

// want aligned 1 ld.global
// want aligned 0 \.local
//
//gouda:kernel
func convertedArray(t kernel.Thread, out []int32, pixels []uint8, row, pitch int) {
	r, b := pixels[row*pitch:], t.Global().X
	if b >= len(out) {
		return
	}
	var sum int32
	for _, channel := range [4]uint8(r[4*b:]) {
		sum = 3*sum + int32(channel)
	}
	out[b] = sum
}

// want general 0 \.local
//
//gouda:kernel
func literalTable(t kernel.Thread, out []int32) {
	for i := range t.Range(len(out)) {
		days := [12]int32{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
		out[i] = days[out[i]]
	}
}

type candidate struct {
	score float32
	index int
}

// want general 0 \.local
//
//gouda:kernel
func topK(t kernel.Thread, out []int, scores []float32, k int) {
	var room [8]candidate
	best, used := room[:k], 0
	for i, score := range scores {
		if used == k && score <= best[k-1].score {
			continue
		}
		used = min(used+1, k)
		j := used - 1
		for ; j > 0 && best[j-1].score < score; j-- {
			best[j] = best[j-1]
		}
		best[j] = candidate{score, i}
	}
	for j, c := range best[:used] {
		out[j] = c.index
	}
}

// want general 0 \.local
//
//gouda:kernel
func accumulators(t kernel.Thread, out, x []float32, n, dims int) {
	var sums [32]float32
	for i := range n {
		for d := range dims {
			sums[d] += x[i*dims+d]
		}
	}
	copy(out, sums[:dims])
}

// want general 0 \.local
//
//gouda:kernel
func smallStack(t kernel.Thread, out []float32, program []int32) {
	var stack [6]float32
	top := 0
	for _, op := range program {
		if op >= 0 {
			stack[top] = float32(op)
			top++
		} else {
			top--
			stack[top-1] += stack[top]
		}
	}
	out[0] = stack[0]
}

// want fast 1+ \.local
//
//gouda:kernel
func deepStack(t kernel.Thread, out, children []int32) {
	var stack [64]int32
	for top := 1; top > 0; out[0]++ {
		top--
		if child := children[stack[top]]; child > 0 {
			stack[top], stack[top+1] = child, child+1
			top += 2
		}
	}
}

// want fast 1+ ld.local.*32
// want fast 0 local.*64 .*\[
//
//gouda:kernel
func deepStackOfInts(t kernel.Thread, out, children []int32) {
	var stack [64]int
	for top := 1; top > 0; out[0]++ {
		top--
		if child := children[stack[top]]; child > 0 {
			stack[top], stack[top+1] = int(child), int(child+1)
			top += 2
		}
	}
}

// want general 0 \.local
//
//gouda:kernel
func insertByCopy(t kernel.Thread, out, x []float32, k int) {
	var best [16]float32
	for _, v := range x {
		for j := range k {
			if v > best[j] {
				copy(best[j+1:k], best[j:k-1])
				best[j] = v
				break
			}
		}
	}
	copy(out, best[:k])
}
