package load

import (
	"go/ast"
	"go/types"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// readers are the functions of other packages that neither write a slice of
// numbers nor keep it, as import path and name.
var readers = regexp.MustCompile(`^(` +
	`slices\.(Index(Func)?|Contains(Func)?|BinarySearch(Func)?|(Max|Min|Equal|Compare|IsSorted)(Func)?|Values|All|Backward|Clone)|` +
	`bytes\.(Equal|Compare|(Last)?IndexByte|Has(Pre|Suf)fix)|` +
	`sort\.Search(Ints|Float64s|Strings)|fmt\.(S|F)?[Pp]rint(f|ln)?|unicode/utf8\.(Decode(Last)?Rune|RuneCount|Valid)|` +
	`encoding/binary\.(Big|Little|Native)Endian\.Uint(16|32|64)|` + regexp.QuoteMeta(Module) + `/cuda\.Upload)$`)

// onlyReads reports whether callee is one of readers, and t is a slice that it cannot write through.
func (f *file) onlyReads(callee ast.Expr, t types.Type) bool {
	slice, ok := t.Underlying().(*types.Slice)
	if !ok || refers(slice.Elem()) {
		return false
	}
	qualifier := callee
	for selector, ok := callee.(*ast.SelectorExpr); ok; selector, ok = qualifier.(*ast.SelectorExpr) {
		qualifier = selector.X
	}
	name, ok := qualifier.(*ast.Ident)
	if !ok || f.binding(name) != nil {
		return false
	}
	for _, spec := range f.syntax.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // the file has parsed
		if spec.Name == nil && path.Base(imported) == name.Name || spec.Name != nil && spec.Name.Name == name.Name {
			if imported == "fmt" && types.Unalias(t) != slice {
				return false // a named type may have methods that fmt calls
			}
			return readers.MatchString(imported + strings.TrimPrefix(types.ExprString(callee), name.Name))
		}
	}
	return false
}
