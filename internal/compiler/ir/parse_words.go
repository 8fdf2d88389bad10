package ir

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// syntaxError is what the parser panics with, for Parse to return.
type syntaxError string

func fail(format string, args ...any) { panic(syntaxError(fmt.Sprintf(format, args...))) }

// words is what is left of a line. Operands come in order; attributes, as "key=value" or a bare flag, in any.
type words []string

// splitWords splits at spaces, up to any comment. A word may end in a Go string, which is unquoted.
func splitWords(line string) (w words) {
	for line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//"); line = strings.TrimSpace(line) {
		end := strings.IndexAny(line+" ", " \t\"")
		text := line[:end]
		if line = line[end:]; strings.HasPrefix(line, `"`) {
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				fail("malformed string %s", line)
			}
			unquoted, _ := strconv.Unquote(quoted)
			text, line = text+unquoted, line[len(quoted):]
		}
		w = append(w, text)
	}
	return w
}

func (w *words) next() string {
	if len(*w) == 0 {
		fail("the line ends too soon")
	}
	first := (*w)[0]
	*w = (*w)[1:]
	return first
}

// after returns the word that follows keyword, which must come next.
func (w *words) after(keyword string) string {
	if found := w.next(); found != keyword {
		fail("expected %s, found %q", keyword, found)
	}
	return w.next()
}

func (w *words) rest() []string {
	rest := *w
	*w = nil
	return rest
}

func (w *words) end() {
	if len(*w) > 0 {
		fail("unexpected %q", (*w)[0])
	}
}

func (w *words) flag(name string) bool {
	before := len(*w)
	*w = slices.DeleteFunc(*w, func(s string) bool { return s == name })
	return len(*w) < before
}

// take removes the first attribute with this key, and returns its value.
func (w *words) take(key string) (value string, found bool) {
	for i, s := range *w {
		if value, found = strings.CutPrefix(s, key+"="); found {
			*w = slices.Delete(*w, i, i+1)
			return value, true
		}
	}
	return "", false
}

func (w *words) takeAll(key string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			if value, found := w.take(key); !found || !yield(value) {
				return
			}
		}
	}
}

// number takes a numeric attribute, which is 0 if absent.
func (w *words) number(key string) int64 {
	if digits, found := w.take(key); found {
		return number(digits)
	}
	return 0
}

func number(digits string) int64 {
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		fail("%q is not a whole number", digits)
	}
	return n
}

// cutLast splits s at its last colon.
func cutLast(s string) (before, after string) {
	i := strings.LastIndex(s, ":")
	if i < 0 {
		fail("expected a colon in %q", s)
	}
	return s[:i], s[i+1:]
}
