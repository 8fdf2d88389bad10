package idioms

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
)

func setupUpload(e *h.Env) h.Pair {
	src := h.Draw(e, e.Size(1<<27, 1000), func(_ int, r *rand.Rand) uint64 { return r.Uint64() })
	var uploaded cuda.Buffer[uint64]
	var copied []uint64
	return h.Pair{
		Go: func() (err error) {
			if err = uploaded.Free(); err == nil {
				uploaded, err = cuda.Upload(e.Stream, src)
			}
			return err
		},
		Peer: func() error {
			copied = make([]uint64, len(src))
			h.Parallel(len(src), func(lo, hi int) { copy(copied[lo:hi], src[lo:hi]) })
			return nil
		},
		Check: func(goSide, peer func() error) error {
			if err := cmp.Or(goSide(), peer()); err != nil {
				return err
			}
			got, err := cuda.Download(e.Stream, uploaded)
			if err == nil && !slices.Equal(got, copied) {
				err = errors.New("the two copies differ")
			}
			return err
		},
		Bytes: 8 * len(src),
	}
}
