package main

import (
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

var versionSuffix = regexp.MustCompile(`(_v\d+)?(_64)?$`)

// unversioned returns a C name without its "_v2" or "_64".
func unversioned(name string) string { return versionSuffix.ReplaceAllString(name, "") }

// exported turns snake_case or camelCase into CamelCase.
func exported(name string) string {
	var b strings.Builder
	for part := range strings.SplitSeq(name, "_") {
		if part != "" {
			b.WriteString(strings.ToUpper(part[:1]) + part[1:])
		}
	}
	return b.String()
}

func (b *binding) typeName(c string) string {
	if name, ok := b.rename[c]; ok {
		return name
	}
	if base := unversioned(c); base == strings.ToUpper(base) {
		return c
	}
	return exported(regexp.MustCompile("^(?:"+b.typePrefix+")").ReplaceAllString(strings.TrimSuffix(c, "_t"), ""))
}

// functionName keeps the version suffix only if asked to.
func (b *binding) functionName(symbol string, versioned bool) string {
	if name, ok := b.rename[symbol]; ok {
		return name
	}
	if !versioned {
		symbol = unversioned(symbol)
	}
	return exported(strings.TrimPrefix(symbol, b.prefix))
}

// paramName keeps C's name unless it is missing or would hide one of Go's.
func paramName(c string, position int) string {
	if c == "" {
		return fmt.Sprint("arg", position)
	}
	name := strings.ToLower(c[:1]) + c[1:]
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil || matches("args|err|check|dl|driver|math|unsafe", name) {
		return name + "_"
	}
	return name
}

// partName names the unnamed type of a field.
func partName(owner, field string) string {
	if strings.Contains(owner, "_") {
		return owner + "_" + field
	}
	return owner + field
}
