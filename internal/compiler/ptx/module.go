// Package ptx writes IR as PTX.
package ptx

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/compiler/ir"
)

// Module collects the variants of one kernel.
type Module struct {
	symbol    string
	files     []string
	sites     []abi.Site
	siteIndex map[string]int
	names     map[*ir.Object]string
	data      strings.Builder
	entries   strings.Builder

	hasFaultHandler bool
}

// NewModule starts the module of the kernel with this Go name.
func NewModule(kernel string) *Module {
	return &Module{symbol: symbolFor(kernel), siteIndex: map[string]int{}, names: map[*ir.Object]string{}}
}

// Add writes f, which holds no Range loop, and returns its entry's name.
func (m *Module) Add(f *ir.Func, variant string) (entry string) {
	entry = m.symbol + "$" + variant
	writeEntry(m, f, entry)
	return entry
}

// Sites returns the places to which the module's faults and printed lines refer.
func (m *Module) Sites() []abi.Site { return m.sites }

func (m *Module) String() string {
	var s strings.Builder
	s.WriteString(abi.Preamble)
	for i, name := range m.files {
		fmt.Fprintf(&s, ".file %d \"%s\"\n", i+1, name)
	}
	return s.String() + m.data.String() + m.entries.String()
}

// symbolFor spells a Go name in PTX's alphabet. Profilers show it, so sum[float32]
// is sum$float32. Different names stay different: an escape starts with a digit, and no name does.
func symbolFor(name string) string {
	var s strings.Builder
	for _, r := range name {
		switch {
		case r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z':
			s.WriteRune(r)
		case r == '[' || r == ',':
			s.WriteString("$")
		case r == '.':
			s.WriteString("$$")
		case r != ']' && r != ' ':
			fmt.Fprintf(&s, "$%06X", r)
		}
	}
	if symbol := s.String(); symbol[0] != '$' {
		return symbol
	}
	return "_" + s.String()
}

func (m *Module) file(name string) int {
	name = strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || r == '"' || r == '\\' {
			return '_'
		}
		return r
	}, name)
	if !slices.Contains(m.files, name) {
		m.files = append(m.files, name)
	}
	return slices.Index(m.files, name) + 1
}

func (m *Module) site(s *abi.Site) int {
	key := fmt.Sprintf("%#v", *s)
	if _, known := m.siteIndex[key]; !known {
		m.siteIndex[key] = len(m.sites)
		m.sites = append(m.sites, *s)
	}
	return m.siteIndex[key]
}

// declare names an object that lives outside the entries: a constant table or dynamic shared memory.
func (m *Module) declare(o *ir.Object) string {
	if name, known := m.names[o]; known {
		return name
	}
	name := m.symbol + "$data" + strconv.Itoa(len(m.names))
	m.names[o] = name
	switch {
	case o.Dynamic:
		fmt.Fprintf(&m.data, ".extern .shared .align %d .b8 %s[];\n", vectorBytes, name)
	case len(o.Relocs) == 0:
		m.table(name, o, 1, nil)
	default:
		pointers := map[int64]string{}
		for _, r := range o.Relocs {
			pointers[r.Offset] = fmt.Sprintf("generic(%s)+%d", m.declare(r.Target), r.Addend)
		}
		m.table(name, o, 8, pointers)
	}
	return name
}

func (m *Module) table(name string, o *ir.Object, wordBytes int64, pointers map[int64]string) {
	const wordsPerLine = 32
	words := max((o.Size+wordBytes-1)/wordBytes, 1)
	fmt.Fprintf(&m.data, ".global .align %d .u%d %s[%d] = {", vectorBytes, 8*wordBytes, name, words)
	for i := range words {
		if i > 0 {
			m.data.WriteByte(',')
		}
		if i%wordsPerLine == 0 {
			m.data.WriteString("\n\t")
		}
		var word [8]byte
		copy(word[:wordBytes], o.Init[min(i*wordBytes, int64(len(o.Init))):])
		text, isPointer := pointers[i*wordBytes]
		if !isPointer {
			text = strconv.FormatUint(binary.LittleEndian.Uint64(word[:]), 10)
		}
		m.data.WriteString(text)
	}
	m.data.WriteString("};\n")
}
