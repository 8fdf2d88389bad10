package device

import (
	"cmp"
	"slices"
)

// MarkInit makes each other stream's first use of a new resource wait for what s holds now.
func (s *Stream) MarkInit(r *Resource) { r.life.initStream, r.life.initNumber = s, s.inits.add() }

// Revoke takes back external memory. It closes the resource and all that hold it, such as textures and
// graphs, and waits for the streams that use them. Later use is ErrClosed, for the given reason.
func (r *Resource) Revoke(op, reason string) error {
	d := r.life.device
	if !d.active.enter() {
		return Errorf(ErrClosed, op, "the device is closed")
	}
	defer d.active.leave()
	// The registry is oldest first, so a holder comes after what it holds.
	revoked := []*lifetime{r.life}
	d.registry.filter(func(l *lifetime) bool {
		if slices.ContainsFunc(l.holds, func(held *lifetime) bool { return slices.Contains(revoked, held) }) {
			revoked = append(revoked, l)
		}
		return false
	})
	var err error
	for _, l := range slices.Backward(revoked) {
		l.revoked.Store(&reason)
		l.mu.Lock()
		l.freed.Store(true)
		l.refs++
		uses := slices.Clone(l.uses)
		l.mu.Unlock()
		err = cmp.Or(err, awaitUses(op, uses), l.drop(op, use{}))
	}
	// Holders that were closed earlier may still be waiting for their streams.
	return cmp.Or(err, d.awaitFrees(op))
}
