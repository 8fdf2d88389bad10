package blind10

import (
	"fmt"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

func distance(a, b int) int { return max(a-b, b-a) }

// yadif is FFmpeg's deinterlacer. It keeps the even rows and the border's. It guesses any other pixel along the edge that best joins
// the rows above and below, and keeps the guess as near to the pixel's average over time as the motion there allows.
//
//gouda:kernel
func yadif(t kernel.Thread, out, previous, current, next []byte, width, height int) {
	for x, y := range t.Range2D(width, height) {
		i := y*width + x
		if y%2 == 0 || y < 2 || y >= height-2 {
			out[i] = current[i]
			continue
		}
		up, down := i-width, i+width
		above, below := int(current[up]), int(current[down])
		guess := (above + below) / 2
		if x >= 3 && x < width-3 {
			mismatch := func(slope int) (sum int) {
				for k := -1; k <= 1; k++ {
					sum += distance(int(current[up+k+slope]), int(current[down+k-slope]))
				}
				return sum
			}
			least := mismatch(0) - 1
			try := func(slope int) bool {
				score := mismatch(slope)
				if score >= least {
					return false
				}
				least, guess = score, (int(current[up+slope])+int(current[down-slope]))/2
				return true
			}
			if try(-1) {
				try(-2)
			}
			if try(1) {
				try(2)
			}
		}
		average := func(at int) int { return (int(previous[at]) + int(current[at])) / 2 }
		change := func(frame []byte) int { return distance(int(frame[up]), above) + distance(int(frame[down]), below) }
		motion := max(distance(int(previous[i]), int(current[i])), change(previous), change(next)) / 2
		still, higher, lower := average(i), average(up-width)-above, average(down+width)-below
		motion = max(motion, min(still-above, still-below, max(higher, lower)), -max(still-above, still-below, min(higher, lower)))
		out[i] = byte(min(max(guess, still-motion), still+motion))
	}
}

// The scene is noisy stripes that drift sideways, with another slope in each band of rows.
func setupYadif(e *h.Env) h.Pair {
	width, height := e.Size(8192, 32), e.Size(8192, 12)
	frames := h.Tabulate(3, func(time int) []byte {
		frame := make([]byte, width*height)
		h.Each(e, len(frame)/8, func(run int, r *rand.Rand) {
			x, y, noise := 8*run%width, 8*run/width, r.Uint64()
			phase := x + (y/6%5-2)*y + 2*time + y%2
			for k := range 8 {
				frame[8*run+k] = byte(14*distance((phase+k)&31, 16)) + byte(noise>>(8*k))%16
			}
		})
		return frame
	})
	out, previous, current, next := h.Make[byte](e, width*height), h.Upload(e, frames[0]), h.Upload(e, frames[1]), h.Upload(e, frames[2])
	return h.Pair{
		Go: func() error {
			return launchYadif(e.Stream, cuda.Over2D(width, height), out, previous, current, next, width, height)
		},
		Peer: e.Fastest([]int{4, 8, 16}, func(each int) func() error {
			return e.TwinOver2D(fmt.Sprint("yadif", each), width/each, height/2, out, previous, current, next, width/each, height)
		}),
		Check: h.Answer[byte]{Out: out, Plain: func() []byte {
			want := slices.Clone(frames[1])
			for y := 3; y < height-2; y += 2 {
				for x := range width {
					want[y*width+x] = plainYadif(x >= 3 && x+3 < width, func(time, dx, dy int) int {
						return int(frames[1+time][(y+dy)*width+x+dx])
					})
				}
			}
			return want
		}}.Check(e),
	}
}

// plainYadif returns one missing pixel. at gives its neighbours in time and space.
func plainYadif(inside bool, at func(time, dx, dy int) int) byte {
	slope := 0
	if inside {
		scores := map[int]int{0: -1}
		for k := range 15 {
			s, dx := k/3-2, k%3-1
			scores[s] += distance(at(0, dx+s, -1), at(0, dx-s, 1))
		}
		for _, step := range []int{-1, 1} {
			for s := step; s != 3*step && scores[s] < scores[slope]; s += step {
				slope = s
			}
		}
	}
	column := []int{(at(-1, 0, -2) + at(0, 0, -2)) >> 1, at(0, 0, -1), (at(-1, 0, 0) + at(0, 0, 0)) >> 1, at(0, 0, 1), (at(-1, 0, 2) + at(0, 0, 2)) >> 1}
	limit := distance(at(-1, 0, 0), at(0, 0, 0)) >> 1
	for _, sign := range []int{-1, 1} {
		limit = max(limit, (distance(at(sign, 0, -1), column[1])+distance(at(sign, 0, 1), column[3]))>>1)
		rise := func(from, to int) int { return sign * (column[to] - column[from]) }
		limit = max(limit, min(rise(1, 2), rise(3, 2), max(rise(1, 0), rise(3, 4))))
	}
	choices := []int{column[2] - limit, (at(0, slope, -1) + at(0, -slope, 1)) >> 1, column[2] + limit}
	slices.Sort(choices)
	return byte(choices[1])
}
