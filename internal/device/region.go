package device

// A Region is a box of bytes in an allocation. Its Span runs from the first to the last.
type Region struct {
	Span
	Shape
}

// Line returns the span as a region of one row.
func (p Span) Line() Region { return Region{p, Dense(p.Size, 1, 1)} }

// Part returns some rows or layers of the region.
func (r Region) Part(b Block) Region {
	offset, shape := r.cut(b)
	return Region{r.Cut(offset, shape.Extent()), shape}
}

// regionsOverlap reports whether two regions share a byte. Their rows may interleave and share none.
func regionsOverlap(a, b Region) bool {
	if !Overlap(a.Span, b.Span) {
		return false
	}
	startA, startB := int(a.start()), int(b.start())
	for i, j := 0, 0; i < a.Rows*a.Layers && j < b.Rows*b.Layers; {
		switch x, y := startA+a.RowOffset(i), startB+b.RowOffset(j); {
		case x+a.Width <= y:
			i++
		case y+b.Width <= x:
			j++
		default:
			return true
		}
	}
	return false
}

func errOverlap(op string) error {
	return Errorf(ErrInvalid, op, "the source and the destination overlap")
}

// CopyRegion queues a copy between regions of one size.
func (s *Stream) CopyRegion(op string, dst, src Region) error {
	uses := []*Resource{dst.Resource(), src.Resource()}
	switch err := s.Check(op, uses...); {
	case err != nil || dst.Width == 0:
		return err
	case dst.IsDense() && src.IsDense():
		return s.Copy(op, dst.Span, src.Span)
	case regionsOverlap(dst, src):
		return errOverlap(op)
	}
	return s.Locked(op, uses, func() error { return s.queue.CopyRegion(dst, src) })
}

// FillRegion queues the filling of dst with copies of pattern, whose length divides its width.
func (s *Stream) FillRegion(op string, dst Region, pattern []byte) error {
	if dst.Width == 0 || dst.IsDense() {
		return s.Fill(op, dst.Span, pattern)
	}
	return s.Locked(op, []*Resource{dst.Resource()}, func() error { return s.queue.FillRegion(dst, pattern) })
}
