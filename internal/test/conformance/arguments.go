package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// callWords is the room that a call has for its arguments, and for its
// results. A word holds an integer, a bool or the bits of a float64.
const callWords = 16

func infoOf(typeName string) types.BasicInfo {
	if t, ok := types.Universe.Lookup(typeName).(*types.TypeName); ok {
		if basic, ok := t.Type().(*types.Basic); ok {
			return basic.Info()
		}
	}
	return 0
}

func wordsOf(typeNames []string) (words int) {
	for _, name := range typeNames {
		if words++; infoOf(name)&types.IsComplex != 0 {
			words++
		}
	}
	return words
}

func allNumbers(typeNames []string) bool {
	return wordsOf(typeNames) <= callWords &&
		!slices.ContainsFunc(typeNames, func(name string) bool { return infoOf(name)&(types.IsNumeric|types.IsBoolean) == 0 })
}

// callers returns a Go file with a function call_F(in, out []uint64) for each F.
func callers(functions []function) string {
	var s strings.Builder
	s.WriteString(`package main

import "math"

func wordFloat(w uint64) float64 { return math.Float64frombits(w) }

func floatWord(x float64) uint64 {
	if x != x {
		return 1<<64 - 1
	}
	return math.Float64bits(x)
}

func boolWord(x bool) uint64 {
	if x {
		return 1
	}
	return 0
}
`)
	for _, fn := range functions {
		var args, results, words []string
		for i, t := range fn.params {
			at := wordsOf(fn.params[:i])
			format := "%[1]s(in[%[2]d])"
			switch info := infoOf(t); {
			case info&types.IsBoolean != 0:
				format = "in[%[2]d]&1 != 0"
			case info&types.IsFloat != 0:
				format = "%[1]s(wordFloat(in[%[2]d]))"
			case info&types.IsComplex != 0:
				format = "%[1]s(complex(wordFloat(in[%[2]d]), wordFloat(in[%[2]d+1])))"
			}
			args = append(args, fmt.Sprintf(format, t, at))
		}
		for i, t := range fn.results {
			format := "out[%[2]d] = uint64(r%[1]d)"
			switch info := infoOf(t); {
			case info&types.IsBoolean != 0:
				format = "out[%[2]d] = boolWord(r%[1]d)"
			case info&types.IsFloat != 0:
				format = "out[%[2]d] = floatWord(float64(r%[1]d))"
			case info&types.IsComplex != 0:
				format = "out[%[2]d], out[%[2]d+1] = floatWord(float64(real(r%[1]d))), floatWord(float64(imag(r%[1]d)))"
			}
			results, words = append(results, fmt.Sprint("r", i)), append(words, fmt.Sprintf(format, i, wordsOf(fn.results[:i])))
		}
		fmt.Fprintf(&s, "func call_%s(in, out []uint64) { %s := %[1]s(%[3]s); %s }\n",
			fn.Name, strings.Join(results, ", "), strings.Join(args, ", "), strings.Join(words, "; "))
	}
	return s.String()
}

// literalsOf returns every integer written in the file, and its negation. The tests' own inputs are among them.
func literalsOf(file *ast.File) (words []uint64) {
	for n := range ast.Preorder(file) {
		if literal, ok := n.(*ast.BasicLit); ok && literal.Kind == token.INT {
			if w, exact := constant.Uint64Val(constant.MakeFromLiteral(literal.Value, token.INT, 0)); exact {
				words = append(words, w, -w)
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// convertsToInteger reports whether fn may convert a float to an integer, which is defined only in range.
func convertsToInteger(fn *ast.FuncDecl) bool {
	for n := range ast.Preorder(fn.Body) {
		if call, ok := n.(*ast.CallExpr); ok && infoOf(types.ExprString(call.Fun))&types.IsInteger != 0 {
			return true
		}
	}
	return false
}

var (
	smallFloats   = []float64{0, 0.5, 0.999, 1, 1.5, 2, 3, 64.25, 100, 126.5, 127}
	specialFloats = []float64{
		math.Copysign(0, -1), -1, -2.5, 0.1, 1e-7, 1e15, math.Pi, 1 + 0x1p-23, 1 + 0x1p-52, 1<<24 + 1, math.NaN(), math.Inf(1), math.Inf(-1),
		math.MaxFloat32, math.SmallestNonzeroFloat32, math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64,
	}
)

// edgeIntegers are those next to each power of two at which a type or a shift ends.
func edgeIntegers() (words []uint64) {
	for _, bit := range []int{0, 3, 4, 5, 6, 7, 8, 15, 16, 31, 32, 63} {
		for _, w := range []uint64{1<<bit - 1, 1 << bit, 1<<bit + 1} {
			words = append(words, w, -w)
		}
	}
	return words
}

// candidatesFor returns the distinct words worth passing as a parameter of the named type.
func candidatesFor(typeName string, integers []uint64, inRange bool) (words []uint64) {
	info := infoOf(typeName)
	switch {
	case info&types.IsBoolean != 0:
		return []uint64{0, 1}
	case info&types.IsInteger != 0:
		spare := 64 - 8*types.SizesFor("gc", "amd64").Sizeof(types.Universe.Lookup(typeName).Type())
		for _, w := range integers {
			words = append(words, w<<spare>>spare)
		}
		slices.Sort(words)
		return slices.Compact(words)
	}
	floats := smallFloats
	if !inRange {
		floats = slices.Concat(floats, specialFloats)
	}
	for _, x := range floats {
		words = append(words, math.Float64bits(x))
	}
	return words
}

// maxCalls bounds the calls of a function of several parameters.
const maxCalls = 4096

// argumentsFor returns every combination of candidates, or a seeded sample if they are too many.
func argumentsFor(params []string, literals []uint64, inRange bool) (calls [][]uint64) {
	integers := edgeIntegers()
	if len(params) == 1 {
		integers = append(integers, literals...)
	}
	var choices [][]uint64
	combinations := 1
	for _, t := range params {
		for range wordsOf([]string{t}) {
			choices = append(choices, candidatesFor(t, integers, inRange))
			combinations = min(combinations*len(choices[len(choices)-1]), math.MaxInt32)
		}
	}
	all := combinations <= maxCalls || len(choices) == 1
	if !all {
		combinations = maxCalls
	}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range combinations {
		call := make([]uint64, len(choices))
		for i, words := range choices {
			if call[i], n = words[n%len(words)], n/len(words); !all {
				call[i] = words[random.IntN(len(words))]
			}
		}
		calls = append(calls, call)
	}
	return calls
}
