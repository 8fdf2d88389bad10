package frontend

import (
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
	"github.com/gouda-gpu/gouda/internal/compiler/opt"
)

// wait is code that cannot be emitted until more is known about its arguments.
type wait struct {
	at      place
	results []ir.Type
	ready   func(args value) bool
	emit    func(args value) value // must use no IR value from before the wait but args

	// When nothing more will be learnt, the wait is emitted anyway if
	// optional, or tries its guess, or else is reported as never.
	optional bool
	guess    func(args value) value
	never    problem

	role      role
	recursion *recursion // the one that it enters, leaves or recurses in
}

// A role marks a wait that is never ready, and that something other than settle replaces.
type role uint8

const (
	allocates role = iota + 1 // as many bytes as its argument says; see allocate
	borrows                   // see borrow.go
	prints                    // the string that its argument points to; see checkPrinted
	examines                  // see deferCall
	enters                    // see recursion.go
	recurses
	leaves
)

func never(value) bool { return false }

func (l *lowerer) has(v *ir.Value, r role) bool { return v.Op == ir.OpCall && l.waits[v.Int].role == r }

// end emits the waits that have a role.
func (l *lowerer) end(r role) {
	if l.resume(func(w *wait, _ value) func(value) value {
		if w.role != r {
			return nil
		}
		return w.emit
	}) {
		l.simplify()
	}
}

// pending returns the waits that have a role.
func (l *lowerer) pending(r role) (calls []*ir.Value) {
	for v := range l.f.Values {
		if l.has(v, r) {
			calls = append(calls, v)
		}
	}
	return calls
}

func firstIsConst(args value) bool { return args[0].IsConst() }

// await emits w now if it is ready, and otherwise an OpCall in its place.
func (l *lowerer) await(args value, w wait) value {
	if w.ready(args) {
		return w.emit(args)
	}
	w.at = l.at
	l.waits = append(l.waits, &w)
	t := ir.Tuple
	if len(w.results) == 0 {
		t = ir.Void
	}
	return l.extract(l.emitInt(ir.OpCall, t, int64(len(l.waits)-1), args...), w.results)
}

// prefer is await for code that is right in any case, and better once ready.
func (l *lowerer) prefer(args value, ready func(value) bool, emit func(value)) {
	l.await(args, wait{optional: true, ready: ready, emit: func(args value) value {
		emit(args)
		return nil
	}})
}

// settle simplifies the function and resumes waits until none can go on.
func (l *lowerer) settle() {
	stages := []func(w *wait, args value) func(value) value{
		func(w *wait, args value) func(value) value {
			if w.ready(args) {
				return w.emit
			}
			return nil
		},
		func(w *wait, _ value) func(value) value {
			if w.optional {
				return w.emit
			}
			return nil
		},
		func(w *wait, _ value) func(value) value { return w.guess },
	}
	for {
		l.simplify()
		if !l.bypassUnchanged() && !slices.ContainsFunc(stages, l.resume) {
			return
		}
	}
}

func (l *lowerer) simplify() {
	clear(l.captures)
	opt.Simplify(l.f)
}

// resume replaces each OpCall for which pick has code, and reports whether there was one.
func (l *lowerer) resume(pick func(w *wait, args value) func(value) value) bool {
	results := map[*ir.Value]value{}
	for _, b := range slices.Clone(l.f.Blocks) {
		for i, call := range slices.Backward(b.Values) { // so that each split moves little
			if call.Op != ir.OpCall {
				continue
			}
			w := l.waits[call.Int]
			if emit := pick(w, call.Args); emit != nil {
				rest := b.Split(i + 1)
				l.b, l.at = b, w.at
				results[call] = emit(call.Args)
				l.b.Jump(rest)
			}
		}
	}
	for v := range l.f.Values {
		if v.Op != ir.OpExtract {
			continue
		}
		if result, ok := results[v.Args[0]]; ok {
			v.ReplaceWith(result[v.Int])
		}
	}
	for call := range results {
		call.Remove()
	}
	l.f.Compact()
	return len(results) > 0
}
