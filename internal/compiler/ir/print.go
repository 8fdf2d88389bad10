package ir

import (
	"fmt"
	"strings"
)

var specialNames = [...]string{"threadIdx", "blockIdx", "blockDim", "gridDim", "dynamicShared"}

func (s Special) String() string {
	if s == DynamicShared {
		return specialNames[s/3]
	}
	return specialNames[s/3] + "." + "xyz"[s%3:s%3+1]
}

func (b *Block) String() string { return fmt.Sprintf("b%d", b.ID) }

// String returns v as an operand.
func (v *Value) String() string {
	switch v.Op {
	case OpConst:
		if v.Type.IsFloat() {
			return fmt.Sprintf("%g:%v", v.Float(), v.Type)
		}
		return fmt.Sprintf("%d:%v", v.Int, v.Type)
	case OpParam:
		return fmt.Sprintf("param%d:%v", v.Int, v.Type)
	case OpSpecial:
		return Special(v.Int).String()
	case OpAddr:
		return "&" + v.Object.Name
	}
	return fmt.Sprintf("v%d", v.ID)
}

// Definition returns v as an instruction.
func (v *Value) Definition() string {
	var s strings.Builder
	if v.Type != Void {
		fmt.Fprintf(&s, "%v:%v = ", v, v.Type)
	}
	s.WriteString(v.Op.String())
	for _, a := range v.Args {
		fmt.Fprintf(&s, " %v", a)
	}
	switch {
	case v.Object != nil:
		fmt.Fprintf(&s, " [%s, %d bytes]", v.Object.Name, v.Object.Size)
	case v.Site != nil:
		fmt.Fprintf(&s, " [%s at %s:%d]", v.Site.Kind, v.Site.File, v.Site.Line)
	case v.Asm != nil:
		fmt.Fprintf(&s, " %q", v.Asm.Template)
	case v.Len != 0:
		fmt.Fprintf(&s, " [%d, len %d]", v.Int, v.Len)
	case v.Int != 0:
		fmt.Fprintf(&s, " [%d]", v.Int)
	}
	return s.String()
}

func (f *Func) String() string {
	var s strings.Builder
	fmt.Fprintf(&s, "kernel %s\n", f.Name)
	for _, b := range f.Blocks {
		fmt.Fprintf(&s, "%v:", b)
		if len(b.Preds) > 0 {
			fmt.Fprintf(&s, " from %v", b.Preds)
		}
		s.WriteByte('\n')
		for _, v := range b.Values {
			fmt.Fprintf(&s, "\t%s\n", v.Definition())
		}
		switch len(b.Succs) {
		case 0:
			s.WriteString("\texit\n")
		case 1:
			fmt.Fprintf(&s, "\tjump %v\n", b.Succs[0])
		default:
			fmt.Fprintf(&s, "\tif %v then %v else %v\n", b.Cond, b.Succs[0], b.Succs[1])
		}
	}
	return s.String()
}
