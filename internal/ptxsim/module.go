package ptxsim

import "strings"

// A variable is a declared name in any state space, registers included.
type variable struct {
	name        string
	space       space
	typ         scalar
	size, align int
	count       int  // n, for the registers of name<n>
	extern      bool // dynamic shared memory
	index       int  // in Module.globals
}

// A declaration is a kernel or function whose body is not yet decoded.
type declaration struct {
	name            string
	entry           bool
	params, results []*variable
	maxThreads      int    // from .maxntid, or 0
	exactBlock      [3]int // from .reqntid, or zero
	body            []token
}

func (m *Module) parse(s *scanner) {
	s.expect(".version")
	s.next()
	extern := false
	for !s.done() {
		switch directive := s.next(); directive {
		case ".target":
			m.target = s.peek()
			s.skipLine()
		case ".file", ".pragma":
			s.skipLine()
		case ".address_size":
			s.expect("64")
		case ".section":
			s.next()
			s.braces()
		case ".visible", ".weak", ".common":
		case ".extern":
			extern = true
			continue
		case ".entry", ".func":
			m.parseFunction(s, directive == ".entry")
		case ".global", ".const", ".shared":
			m.parseVariables(s, spaces[directive[1:]], extern)
		default:
			s.fail("unexpected %q", directive)
		}
		extern = false
	}
}

func (m *Module) parseFunction(s *scanner, entry bool) {
	d := &declaration{entry: entry}
	d.results = parseParams(s)
	d.name = s.name()
	d.params = parseParams(s)
	for strings.HasPrefix(s.peek(), ".") {
		switch directive := s.next(); directive {
		case ".maxntid":
			shape := parseShape(s)
			d.maxThreads = shape[0] * shape[1] * shape[2]
		case ".reqntid":
			d.exactBlock = parseShape(s)
		case ".minnctapersm", ".maxnreg":
			s.integer()
		case ".noreturn":
		default:
			s.fail("unexpected %q", directive)
		}
	}
	if old := m.functions[d.name]; old != nil && old.body != nil {
		s.fail("%s is defined twice", d.name)
	}
	if !s.accept(";") {
		d.body = s.braces()
	}
	m.functions[d.name] = d
}

func parseShape(s *scanner) [3]int {
	shape := [3]int{s.integer(), 1, 1}
	for i := 1; i < 3 && s.accept(","); i++ {
		shape[i] = s.integer()
	}
	return shape
}

func parseParams(s *scanner) (params []*variable) {
	if !s.accept("(") {
		return nil
	}
	s.list(")", func() {
		in := spaceRegister
		if !s.accept(".reg") {
			s.expect(".param")
			in = spaceParam
		}
		params = append(params, parseDeclarator(s, parseType(s, in)))
	})
	return params
}

// parseType reads what stands between a declaration's state space and its first name.
func parseType(s *scanner, in space) variable {
	v := variable{space: in}
	for pointer := false; strings.HasPrefix(s.peek(), "."); {
		word := s.next()[1:]
		t, isType := scalars[word]
		switch {
		case isType:
			v.typ, v.size = t, t.bits/8
		case word == "align" && pointer:
			s.integer()
		case word == "align":
			v.align = s.integer()
		case strings.HasPrefix(word, "ptr"):
			pointer = true
			if strings.HasSuffix(word, ".align") {
				s.integer()
			}
		case !pointer:
			s.fail("unexpected .%s in a declaration", word)
		}
	}
	if v.typ.bits == 0 || v.align&(v.align-1) != 0 {
		s.fail("a declaration needs a type, and an alignment that is a power of two")
	}
	v.align = max(v.align, v.size, 1)
	return v
}

// parseDeclarator reads a name with its dimensions. An open dimension gives a size of 0.
func parseDeclarator(s *scanner, v variable) *variable {
	v.name = s.name()
	if s.accept("<") {
		v.count = s.integer()
		s.expect(">")
	}
	for s.accept("[") {
		n := 0
		if s.peek() != "]" {
			n = s.integer()
		}
		s.expect("]")
		if v.size *= n; n < 0 || n > maxGlobalBytes || v.size > maxGlobalBytes {
			s.fail("%s is too large", v.name)
		}
	}
	return &v
}

func (m *Module) parseVariables(s *scanner, in space, extern bool) {
	typ := parseType(s, in)
	typ.extern = extern
	s.list(";", func() {
		v := parseDeclarator(s, typ)
		if m.variables[v.name] != nil {
			s.fail("%s is defined twice", v.name)
		}
		m.variables[v.name] = v
		if in == spaceShared {
			return
		}
		v.index = len(m.globals)
		m.globals = append(m.globals, segment{space: in, base: globalAddress(v), readOnly: in == spaceConst})
		var data []byte
		if s.accept("=") {
			data = m.parseInitializer(s, v.typ, nil)
		}
		if v.size == 0 {
			v.size = len(data)
		}
		if len(data) > v.size {
			s.fail("too many values for %s", v.name)
		}
		m.globals[v.index].data = append(data, make([]byte, v.size-len(data))...)
	})
}

func (m *Module) parseInitializer(s *scanner, t scalar, data []byte) []byte {
	var bits uint64
	switch {
	case s.accept("{"):
		s.list("}", func() { data = m.parseInitializer(s, t, data) })
		return data
	case s.atLiteral():
		var ok bool
		if bits, ok = s.literal().as(t); !ok {
			s.fail("the value is not of the variable's type")
		}
	default:
		generic := s.accept("generic")
		if generic {
			s.expect("(")
		}
		v := m.variables[s.name()]
		if v == nil || v.space == spaceShared || t.bits != 64 {
			s.fail("an address must be that of an earlier .global or .const variable, in 64 bits")
		}
		if generic {
			s.expect(")")
		}
		bits = globalAddress(v) + s.offset()
	}
	for i := 0; i < t.bits; i += 8 {
		data = append(data, byte(bits>>i))
	}
	return data
}
