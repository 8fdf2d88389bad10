package blind9

import (
	"math/cmplx"
	"math/rand/v2"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A quark has an amplitude for each colour.
type quark [3]complex64

// A link turns a quark's colours as it is carried from the next site to this one.
type link [3][3]complex64

func conjugate(z complex64) complex64 { return complex(real(z), -imag(z)) }

// dslash applies the staggered Dirac operator of lattice QCD on a periodic lattice. As in MILC, a site keeps its four links
// together, and they include the staggered phases.
//
//gouda:kernel
func dslash(t kernel.Thread, out, in []quark, links [][4]link, sides [4]int) {
	for site := range t.Range(len(out)) {
		var sum quark
		stride := 1
		for axis, side := range sides {
			at := site / stride % side
			ahead, behind := site+stride, site-stride
			if at == side-1 {
				ahead -= side * stride
			}
			if at == 0 {
				behind += side * stride
			}
			forward, backward := &links[site][axis], &links[behind][axis]
			next, previous := in[ahead], in[behind]
			for i := range 3 {
				for j := range 3 {
					sum[i] += forward[i][j]*next[j] - conjugate(backward[j][i])*previous[j]
				}
			}
			stride *= side
		}
		out[site] = sum
	}
}

func setupDslash(e *h.Env) h.Pair {
	sides := [4]int{e.Size(32, 4), e.Size(32, 3), e.Size(32, 2), e.Size(48, 3)}
	n := sides[0] * sides[1] * sides[2] * sides[3]
	draw := func(r *rand.Rand) (q quark) {
		for i := range q {
			q[i] = complex(h.Uniform(r, -0.7, 0.7), h.Uniform(r, -0.7, 0.7))
		}
		return q
	}
	out, in := h.Make[quark](e, n), h.RandomOf(e, n, draw)
	links := h.RandomOf(e, n, func(r *rand.Rand) (four [4]link) {
		for axis := range four {
			four[axis] = link{draw(r), draw(r), draw(r)}
		}
		return four
	})
	same := func(got, want quark) bool {
		var distance float64
		for i := range got {
			distance += cmplx.Abs(complex128(got[i] - want[i]))
		}
		return distance < 1e-4
	}
	return h.Pair{
		Go:    func() error { return launchDslash(e.Stream, cuda.Over(n), out, in, links, sides) },
		Peer:  e.TwinOver("dslash", n, out, in, links, sides[0], sides[1], sides[2], sides[3], n),
		Bytes: (288 + 2*24) * n,
		// Each link is visited once, and adds to the sites at both its ends.
		Check: h.Answer[quark]{Out: out, Same: same, Plain: func() []quark {
			q, want := h.Download(e, in), make([]quark, n)
			for from, four := range h.Download(e, links) {
				for axis, u := range four {
					p := [4]int{from % sides[0], from / sides[0] % sides[1], from / sides[0] / sides[1] % sides[2], from / (n / sides[3])}
					p[axis] = (p[axis] + 1) % sides[axis]
					to := p[0] + sides[0]*(p[1]+sides[1]*(p[2]+sides[2]*p[3]))
					for k := range 9 {
						want[from][k/3] += u[k/3][k%3] * q[to][k%3]
						want[to][k%3] -= complex64(cmplx.Conj(complex128(u[k/3][k%3]))) * q[from][k/3]
					}
				}
			}
			return want
		}}.Check(e),
	}
}
