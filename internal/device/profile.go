package device

func (s *Stream) nameForProfiler() {}
