package nccl

import "github.com/gouda-gpu/gouda/internal/device"

// A pair is a message from a rank to itself.
type pair struct{ dst, src device.Span }

// selfPairs matches a rank's sends to itself with its receives from itself. One
// that had no partner would wait for ever.
func selfPairs(ops []Op, rank int) ([]pair, error) {
	var sends, receives []Op
	for _, o := range ops {
		switch {
		case o.rank != rank:
		case o.kind == send && o.src.Size > 0:
			sends = append(sends, o)
		case o.kind == recv && o.dst.Size > 0:
			receives = append(receives, o)
		}
	}
	if len(sends) != len(receives) {
		return nil, (&Op{kind: send}).invalid("rank %d has %d sends to itself in the group, and %d receives", rank, len(sends), len(receives))
	}
	var pairs []pair
	for i, o := range sends {
		p := pair{receives[i].dst, o.src}
		if p.dst.Size != p.src.Size {
			return nil, o.invalid("rank %d sends itself %d bytes, and receives %d", rank, p.src.Size, p.dst.Size)
		}
		if err := o.checkOverlap(p.dst, p.src, 0); err != nil {
			return nil, err
		}
		pairs = append(pairs, p)
	}
	return pairs, nil
}

// queueAlone serves a job of one rank, in which every operation is a copy.
func queueAlone(op string, s *device.Stream, ops []Op, pairs []pair) error {
	for _, o := range ops {
		if o.kind != send && o.kind != recv {
			pairs = append(pairs, pair{o.dst, o.src})
		}
	}
	for _, p := range pairs {
		if p.dst == p.src {
			continue
		}
		if err := s.Copy(op, p.dst, p.src); err != nil {
			return err
		}
	}
	return nil
}
