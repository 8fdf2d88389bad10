package sparse

import (
	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// cuSPARSE adds the parts of a row in turn, so in single precision its error grows with the row's
// length. It gets a matrix with long rows as one with more rows: each is cut wherever the number of
// an entry is a multiple of longRow. With a shift of noCuts, the rows are as they were.
const (
	longRowBits = 14
	longRow     = 1 << longRowBits
	noCuts      = 31
)

// firstPiece returns the number of row i's first piece.
func firstPiece(rowStart []int32, i int, shift uint8) int { return i + int(rowStart[i]>>shift) }

// staged has cuSPARSE write to aligned, temporary memory, and finishes the product from there.
func (p product[T]) staged(cutRows bool) error {
	stream, a, shift := (*device.Stream)(p.s), p.a.arg, uint8(noCuts)
	if cutRows {
		shift = longRowBits
		a.Rows += a.Val.Len() >> shift
		starts, err := device.MakeInternal[int32](p.op, stream, a.Rows+1)
		if err != nil {
			return err
		}
		defer starts.Span().Free(p.op) //nolint:errcheck // it fails only if the device does, which the product reports
		a.RowStart = cuda.Buffer[int32](starts)
		if err := launchFindPieces(p.s, cuda.Over(p.a.arg.Rows+1), a.RowStart, p.a.arg.RowStart); err != nil {
			return err
		}
	}
	n := p.dst.Dim(1)
	memory, err := device.MakeInternal[T](p.op, stream, a.Rows*n)
	if err != nil {
		return err
	}
	defer memory.Span().Free(p.op) //nolint:errcheck // as above
	byColumns := n > 1 && p.dst.Stride(0) < p.dst.Stride(1)
	strides := []int{n, 1}
	if byColumns {
		strides = []int{1, a.Rows}
	}
	pieces, err := array.Strided(cuda.Buffer[T](memory), []int{a.Rows, n}, strides)
	if err == nil {
		err = product[T]{op: p.op, s: p.s, dst: pieces, alpha: 1, a: p.a, b: p.b}.inLibrary(a)
	}
	if err != nil {
		return err
	}
	return launchAddPieces(p.s, cuda.Over(p.dst.Len()), n, byColumns, stridedOf(p.dst), p.alpha, stridedOf(pieces), p.a.arg.RowStart, shift, p.beta)
}

//gouda:kernel
func findPieces(t kernel.Thread, pieceStart, rowStart []int32) {
	for i := range t.Range(len(rowStart)) {
		first := firstPiece(rowStart, i, longRowBits)
		pieceStart[first] = rowStart[i]
		if i+1 < len(rowStart) {
			for piece, end := first+1, firstPiece(rowStart, i+1, longRowBits); piece < end; piece++ {
				pieceStart[piece] = int32(piece-i) * longRow
			}
		}
	}
}

//gouda:kernel
func addPieces[T Number](t kernel.Thread, n int, byColumns bool, dst strided[T], alpha T, pieces strided[T], rowStart []int32, shift uint8, beta T) {
	rows := len(rowStart) - 1
	for k := range t.Range(rows * n) {
		i, j := k/n, k%n
		if byColumns {
			i, j = k%rows, k/rows
		}
		var total compensated[T]
		for piece, end := firstPiece(rowStart, i, shift), firstPiece(rowStart, i+1, shift); piece < end; piece++ {
			total.add(*pieces.at(piece, j))
		}
		update(dst.at(i, j), alpha*total.sum, beta)
	}
}
