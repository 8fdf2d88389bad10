package dl

// At returns the same kind of library as l, to be loaded from path and from nowhere else.
func (l *Library) At(path string) *Library {
	return &Library{
		Name: l.Name, landmark: l.landmark, companions: l.companions, vet: l.vet,
		candidates: func() []string { return []string{path} },
	}
}
