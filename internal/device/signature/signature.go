// Package signature reads the parameters of a foreign kernel from its PTX.
package signature

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// A Class is what PTX says of a parameter's contents.
type Class int

// The classes.
const (
	Bytes   Class = iota // nothing: it is a struct, or has no type
	Integer              // or a pointer, a handle or a bool
	Float
)

// A Param is one parameter of a kernel.
type Param struct {
	Size  int
	Class Class
}

// Refuses reports whether a value of type t, which has p's size, would reach the kernel as another number.
func (p Param) Refuses(t reflect.Type) bool {
	switch kind := t.Kind(); {
	case p.Class == Bytes || t.Size() == 0:
		return false
	case kind == reflect.Array:
		return p.Refuses(t.Elem())
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if p.Refuses(field.Type) {
				return true
			}
		}
		return false
	case kind == reflect.Float32 || kind == reflect.Float64:
		return p.Class == Integer
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		return true
	}
	return p.Class == Float
}

// String says what p is, for an error.
func (p Param) String() string {
	return strconv.Itoa(8*p.Size) + [...]string{" bits", "-bit integer or pointer", "-bit float"}[p.Class]
}

// InPTX returns the parameters of each kernel that ptx defines, by name, leaving out any that it cannot read.
func InPTX(ptx string) map[string][]Param {
	ignored := regexp.MustCompile(`"[^"\n]*"|//.*|(?s:/\*.*?\*/)`)
	entry := regexp.MustCompile(`\.entry\s+([\w$%]+)\s*(\([^{;]*)?`)
	word := regexp.MustCompile(`\.\w+|\[[^\]]*\]`)
	kernels := map[string][]Param{}
next:
	for _, match := range entry.FindAllStringSubmatch(ignored.ReplaceAllString(ptx, " "), -1) {
		var params []Param
		list := match[2][:strings.LastIndex(match[2], ")")+1]
		for declaration := range strings.SplitSeq(list, ",") {
			words := word.FindAllString(declaration, -1)
			if len(words) == 0 {
				continue // the list is empty
			}
			p, ok := parse(words)
			if !ok {
				continue next
			}
			params = append(params, p)
		}
		kernels[match[1]] = params
	}
	return kernels
}

var scalars = map[string]Param{
	".b8": {1, Bytes}, ".b16": {2, Bytes}, ".b32": {4, Bytes}, ".b64": {8, Bytes}, ".b128": {16, Bytes},
	".u8": {1, Integer}, ".u16": {2, Integer}, ".u32": {4, Integer}, ".u64": {8, Integer},
	".s8": {1, Integer}, ".s16": {2, Integer}, ".s32": {4, Integer}, ".s64": {8, Integer},
	".f32": {4, Float}, ".f64": {8, Float},
	".f16": {2, Bytes}, ".f16x2": {4, Bytes}, // Go holds half floats as integers
}

// parse reads a declaration from its directives and its dimensions.
func parse(words []string) (p Param, ok bool) {
	count, isPointer := 1, false
	for _, w := range words {
		switch scalar, isType := scalars[w]; {
		case isType:
			p = scalar
		case w == ".ptr":
			isPointer = true
		case w == ".v2" || w == ".v4" || w == ".v8":
			count *= int(w[2] - '0')
		case w[0] == '[':
			if count *= dimension(w[1 : len(w)-1]); count <= 0 || count > maxBytes {
				return p, false
			}
		}
	}
	switch {
	case isPointer:
		p.Class = Integer
	case count > 1 && p.Size == 1: // how some compilers spell a struct
		p.Class = Bytes
	}
	p.Size *= count
	return p, p.Size > 0
}

// maxBytes is more than a launch can pass.
const maxBytes = 1 << 20

// dimension returns an array's length, or 0. PTX spells integers as Go does, but for a suffix U.
func dimension(text string) int {
	n, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimSpace(text), "U"), 0, 20)
	if err != nil {
		return 0
	}
	return int(n)
}
