package blind12

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

// A span is a part of one row's text. It is empty for a null.
type span struct{ start, end int32 }

// findField returns the value of a key at the top level of a valid object that has no spaces between its tokens.
func findField(object, key []byte) span {
	depth, start := 0, 0
	for i := 0; i < len(object); i++ {
		switch object[i] {
		case '"':
			from := i + 1
			for i = from; object[i] != '"'; i++ {
				if object[i] == '\\' {
					i++
				}
			}
			if depth == 1 && object[i+1] == ':' && bytes.Equal(object[from:i], key) {
				start = i + 2
			}
		case '{', '[':
			depth++
		case ',', '}', ']':
			if depth == 1 && start > 0 {
				return span{int32(start), int32(i)}
			}
			if object[i] != ',' {
				depth--
			}
		}
	}
	return span{}
}

// jsonField is the search in Spark's get_json_object, for a path of one key.
//
//gouda:kernel
func jsonField(t kernel.Thread, found []span, text []byte, starts []int32, key []byte) {
	for row := range t.Range(len(found)) {
		found[row] = findField(text[starts[row]:starts[row+1]], key)
	}
}

// The rows are the events of a web shop. Some lack the key, and a nested object has it too.
func setupJSONField(e *h.Env) h.Pair {
	n, name := e.Size(1<<20, 40), []byte("status")
	agents := []string{`"curl/8.5"`, `"Mozilla/5.0 (X11, Linux)"`, `"app \"shop\" [beta]"`, `"status"`}
	states := []string{`200`, `"pending, retry"`, `{"code":503,"after":[1,5]}`, `404`}
	events := h.Draw(e, n, func(i int, r *rand.Rand) []byte {
		b := strconv.AppendInt(append(make([]byte, 0, 208), `{"id":`...), int64(i), 10)
		b = strconv.AppendUint(append(b, `,"user":{"name":"`...), r.Uint64()>>r.IntN(40), 36)
		b = append(append(b, `","status":"active"},"agent":`...), agents[r.IntN(len(agents))]...)
		b = append(b, `,"items":[1`...)
		for range r.IntN(6) {
			b = strconv.AppendInt(append(b, ','), r.Int64N(100000), 10)
		}
		b = append(b, ']')
		if r.IntN(10) > 0 {
			b = append(append(b, `,"status":`...), states[r.IntN(len(states))]...)
		}
		if r.IntN(4) > 0 {
			b = strconv.AppendInt(append(b, `,"time":`...), 1_700_000_000+r.Int64N(1e7), 10)
		}
		return append(b, '}')
	})
	padded := append(events, make([]byte, 8)) // for the twin's last word
	found, text, starts, key := h.Make[span](e, n), h.Upload(e, slices.Concat(padded...)), h.Upload(e, h.Offsets(events)), h.Upload(e, name)
	forms := []string{"jsonFieldBytes", "jsonFieldWords"}
	return h.Pair{
		Go: func() error { return launchJsonField(e.Stream, cuda.Over(n), found, text, starts, key) },
		Peer: e.Fastest([]int{0, 1}, func(form int) func() error {
			return e.TwinOver(forms[form], n, found, text, starts, key, len(name), n)
		}),
		Check: h.Answer[span]{Out: found, Plain: func() []span {
			return h.Tabulate(n, func(row int) span {
				var fields map[string]json.RawMessage
				e.Fail(json.Unmarshal(events[row], &fields))
				value, ok := fields[string(name)]
				if !ok {
					return span{}
				}
				start := bytes.LastIndex(events[row], slices.Concat(name, []byte(`":`), value)) + len(name) + 2
				return span{int32(start), int32(start + len(value))}
			})
		}}.Check(e),
	}
}
