//go:build !race

package cpu

import "iter"

const raceEnabled = false

// A scheduler runs a block's threads as coroutines on the worker's core. They
// last from block to block.
type scheduler struct {
	ready, spare []*thread
	started      []thread
}

type waiter struct {
	verdict verdict
	resume  func() (struct{}, bool)
	suspend func(struct{}) bool
	stop    func()
}

func (s *scheduler) runAll(threads []thread) {
	s.started = threads
	for i := range threads {
		s.wake(&threads[i])
	}
	for len(s.ready) > 0 {
		batch := s.ready
		s.ready = s.spare[:0]
		for _, t := range batch {
			if t.resume == nil {
				t.resume, t.stop = iter.Pull(t.coroutine)
			}
			t.resume()
		}
		s.spare = batch
	}
}

func (t *thread) coroutine(suspend func(struct{}) bool) {
	t.suspend = suspend
	for more := true; more; more = suspend(struct{}{}) {
		t.block.team.live(t)
	}
}

func (s *scheduler) park(t *thread) { t.suspend(struct{}{}) }
func (s *scheduler) wake(t *thread) { s.ready = append(s.ready, t) }
func (s *scheduler) lock()          {}
func (s *scheduler) unlock()        {}

func (s *scheduler) close() {
	for i := range s.started {
		s.started[i].stop()
	}
}
