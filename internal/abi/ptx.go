package abi

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// LocPrefix starts a line of a part that holds only an index into Kernel.Lines.
const LocPrefix = "\t.loc "

// codeFor returns what a GPU of the target loads, or nil if the variant needs a later one.
func (v *Variant) codeFor(target Target) (best *Code) {
	for i := range v.Code {
		if v.Code[i].Target <= target {
			best = &v.Code[i]
		}
	}
	return best
}

// Targets lists those for which k has code of their own, oldest first.
func (k *Kernel) Targets() (targets []Target) {
	for _, v := range k.Variants {
		for _, code := range v.Code {
			targets = append(targets, code.Target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// VariantPTX returns the module that a GPU of the target loads to run one variant.
func (k *Kernel) VariantPTX(variant int, target Target) string {
	var m module
	m.add(k, k.Variants[variant:variant+1], target)
	return m.String()
}

// PTX returns all that a GPU of the target might load for k, as one module.
func (k *Kernel) PTX(target Target) string { return JoinPTX(target, k) }

// JoinPTX returns all that a GPU of the target might load for the kernels, as one module.
// Where names repeat, the later kernels' symbols get a number.
func JoinPTX(target Target, kernels ...*Kernel) string {
	var m module
	seen := map[string]int{}
	for _, k := range kernels {
		symbol := k.Variants[0].Entry[:strings.LastIndex(k.Variants[0].Entry, "$")+1]
		if seen[symbol]++; seen[symbol] > 1 {
			renamed := *k
			renamed.Parts = nil
			for _, part := range k.Parts {
				renamed.Parts = append(renamed.Parts, strings.ReplaceAll(part, symbol, fmt.Sprint(symbol, seen[symbol], "$")))
			}
			k = &renamed
		}
		m.add(k, k.Variants, target)
	}
	return m.String()
}

// A module is PTX in the making.
type module struct {
	target Target // the latest that any of its code needs
	files  []string
	body   strings.Builder
}

func (m *module) add(k *Kernel, variants []Variant, target Target) {
	added := make([]bool, len(k.Parts))
	for _, v := range variants {
		code := v.codeFor(target)
		if code == nil {
			continue
		}
		m.target = max(m.target, code.Target)
		for _, i := range code.Parts {
			if !added[i] {
				added[i] = true
				m.addPart(k.Parts[i], k.Lines)
			}
		}
	}
}

func (m *module) addPart(part string, lines []Position) {
	for line := range strings.Lines(part) {
		index, isLoc := strings.CutPrefix(line, LocPrefix)
		if !isLoc {
			m.body.WriteString(line)
		} else if i, err := strconv.Atoi(strings.TrimSpace(index)); err == nil && uint(i) < uint(len(lines)) {
			if !slices.Contains(m.files, lines[i].File) {
				m.files = append(m.files, lines[i].File)
			}
			fmt.Fprintf(&m.body, "%s%d %d 0\n", LocPrefix, slices.Index(m.files, lines[i].File)+1, lines[i].Line)
		}
	}
}

func (m *module) String() string {
	// This is the latest version that a CUDA 12.0 driver reads.
	head := fmt.Sprintf(".version 8.0\n.target %v\n.address_size 64\n", m.target)
	for i, name := range m.files {
		head += fmt.Sprintf(".file %d \"%s\"\n", i+1, strings.Map(printable, name))
	}
	return head + m.body.String()
}

// printable keeps a file's name within what a PTX string may hold.
func printable(r rune) rune {
	if r < ' ' || r > '~' || r == '"' || r == '\\' {
		return '_'
	}
	return r
}

// FromPTX describes a kernel that is written in PTX for sm_70, with no module header.
func FromPTX(name string, argBytes int, entry, text string) *Kernel {
	return &Kernel{Name: name, ArgBytes: argBytes, Parts: []string{text},
		Variants: []Variant{{Entry: entry, Code: []Code{{Parts: []int{0}}}}}}
}
