package device

// PendingDependencies counts those that the stream's fault log holds.
func (s *Stream) PendingDependencies() int {
	l := s.faults.Load()
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.pending)
}
