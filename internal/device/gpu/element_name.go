package gpu

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/gouda-gpu/gouda/kernel"
)

// elementName spells what a type's bytes mean. Two programs need not call it, or its fields, the same.
func elementName(t reflect.Type) string {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[kernel.Float16](), t == reflect.TypeFor[kernel.BFloat16]():
		return t.String()
	case kind == reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), elementName(t.Elem()))
	case kind == reflect.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, elementName(field.Type))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case kind == reflect.Int:
		return "int64"
	case kind == reflect.Uint, kind == reflect.Uintptr:
		return "uint64"
	default:
		return kind.String()
	}
}
