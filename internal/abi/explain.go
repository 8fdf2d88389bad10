package abi

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
)

// Explaining reports whether the user has asked which variants run.
func Explaining() bool {
	on, _ := strconv.ParseBool(os.Getenv("GOUDA_EXPLAIN"))
	return on
}

// Explain tells the user that Plan has chosen a variant for a launch, unless it has told of that one before.
func (p *Planner) Explain(variant int, args []byte, g Grid, processors int) {
	v, bit := &p.kernel.Variants[variant], uint64(1)<<variant
	if v.Name == "" || p.explained.Or(bit)&bit != 0 {
		return
	}
	line := "gouda: " + p.kernel.Name + " ran " + v.Name
	if why := p.Why(variant, args, g, processors); why != "" {
		line += ": " + why
	}
	fmt.Fprintln(os.Stderr, line)
}

// Why returns what kept a launch from the variant that is next better than the one which Plan
// chose for it, or "" if there is none.
func (p *Planner) Why(variant int, args []byte, g Grid, processors int) string {
	k := p.kernel
	for i := variant - 1; i >= 0; i-- {
		if why := p.barred(i); why != "" {
			return why
		}
		if p.available&(1<<i) == 0 {
			continue
		}
		run, covered := p.grid(i, args, k.Clamp(g), processors)
		for _, index := range k.Variants[i].Guards {
			guard := k.Guards[index]
			if guard.Kind == GuardOverlap {
				if x, y, found := findOverlap(guard.Buffers, args); found {
					return k.overlap(guard.Buffers[x], guard.Buffers[y])
				}
			} else if n, ok := guard.Expr.Eval(args, &run, processors); !ok || n < 0 {
				return k.Cause(guard)
			}
		}
		if !covered {
			return "the range needs more blocks than a grid may have"
		}
	}
	return k.Variants[variant].Slower
}

var guardCauses = map[GuardKind]string{
	GuardSize:      "a size is negative or too large",
	GuardAlignment: "an access is not aligned",
	GuardIndex:     "an index may be out of range",
	GuardGrid:      "the grid does not suit",
	GuardCoverage:  "the grid has not one thread for each element",
	GuardTable:     "the atomic operations have too many places to combine",
	GuardValue:     "an argument has another value than the usual",
	GuardView:      "a view cannot be copied in bulk",
	GuardWork:      "there is too little work to fill the GPU",
}

// Cause says in Go's terms what is the matter with a launch that fails a guard.
func (k *Kernel) Cause(g Guard) string {
	e := g.Expr
	if g.Kind == GuardOverlap {
		return "a buffer that is written overlaps another"
	}
	if n := len(e); g.Kind == GuardAlignment && n >= 5 && e[0] == (Term{Literal, 0}) && e[n-3].Op == Literal && e[n-2].Op == Rem && e[n-1].Op == Sub {
		if x := e[1 : n-3]; len(x) == 1 && x[0].Op.readsArg() && k.arg(x[0].N).Address {
			return fmt.Sprintf("%s is not aligned to %d bytes", k.arg(x[0].N).Name, e[n-3].N)
		} else if x.Valid() {
			return fmt.Sprintf("%s is not a multiple of %d", k.spell(x).text, e[n-3].N)
		}
	}
	cause := cmp.Or(guardCauses[g.Kind], string(g.Kind))
	if g.Position.Line > 0 {
		cause += fmt.Sprintf(" at %s:%d", g.Position.File, g.Position.Line)
	}
	return cause + ": want " + k.spell(e).inequality()
}

// overlap names last the buffer that is written, or the earlier if both are.
func (k *Kernel) overlap(x, y Buffer) string {
	if !y.Written || x.Written && x.Offset < y.Offset {
		x, y = y, x
	}
	return k.arg(x.Offset).Name + " overlaps " + k.arg(y.Offset).Name
}

func (k *Kernel) arg(offset int64) Arg {
	for _, a := range k.Args {
		if a.Offset == offset {
			return a
		}
	}
	return Arg{Offset: offset, Name: fmt.Sprint("argument@", offset)}
}

// A phrase is an expression in Go's notation.
type phrase struct {
	text        string
	op          TermOp // the outermost
	left, right *phrase
}

func precedence(op TermOp) int {
	switch op {
	case Add, Sub:
		return 1
	case Mul, Div, Rem:
		return 2
	}
	return 3
}

func (p *phrase) bracketedBelow(level int) string {
	if precedence(p.op) < level {
		return "(" + p.text + ")"
	}
	return p.text
}

// inequality says that p is at least 0.
func (p *phrase) inequality() string {
	switch {
	case p.op != Sub:
		return p.text + " >= 0"
	case p.left.op == Literal:
		return p.right.text + " <= " + p.left.text
	}
	return p.left.text + " >= " + p.right.text
}

func (k *Kernel) spell(e Expr) *phrase {
	var stack []*phrase
	for _, t := range e {
		p := &phrase{op: t.Op, text: termNames[t.Op]}
		if n := len(stack); t.Op >= Add {
			p.left, p.right, stack = stack[n-2], stack[n-1], stack[:n-2]
		}
		switch level := precedence(t.Op); {
		case t.Op == Literal:
			p.text = strconv.FormatInt(t.N, 10)
		case t.Op.readsArg():
			p.text = k.arg(t.N).Name
		case t.Op == Threads || t.Op == Blocks:
			p.text += "." + "XYZ"[t.N:t.N+1]
		case t.Op == Min || t.Op == Max:
			p.text += "(" + p.left.text + ", " + p.right.text + ")"
		case t.Op >= Add:
			p.text = p.left.bracketedBelow(level) + " " + p.text + " " + p.right.bracketedBelow(level+1)
		}
		stack = append(stack, p)
	}
	return stack[0]
}
