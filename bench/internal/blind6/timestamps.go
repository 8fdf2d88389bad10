package blind6

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	h "github.com/gouda-gpu/gouda/bench/internal/harness"
	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/kernel"
)

const null = math.MinInt64

var monthDays = [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// number returns -1 unless s is all digits.
func number(s []byte) (n int) {
	for _, c := range s {
		if !isDigit(c) {
			return -1
		}
		n = 10*n + int(c-'0')
	}
	return n
}

func daysIn(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return monthDays[month-1]
}

// epochDay counts years from March, so that a leap day comes last.
func epochDay(year, month, day int) int {
	if month < 3 {
		year, month = year-1, month+12
	}
	return 365*year + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + day - 719469
}

func parseTimestamp(s []byte) int64 {
	if len(s) < 20 || s[4] != '-' || s[7] != '-' || s[10] != 'T' || s[13] != ':' || s[16] != ':' {
		return null
	}
	year, month, day := number(s[:4]), number(s[5:7]), number(s[8:10])
	hour, minute, second := number(s[11:13]), number(s[14:16]), number(s[17:19])
	if year < 1 || month < 1 || month > 12 || day < 1 || day > daysIn(year, month) ||
		hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59 {
		return null
	}
	micros, rest := 0, s[19:]
	if len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		rest = rest[1:]
		for unit := 100000; len(rest) > 0 && isDigit(rest[0]); unit /= 10 {
			micros += unit * int(rest[0]-'0')
			rest = rest[1:]
		}
	}
	switch {
	case len(rest) == 1 && rest[0] == 'Z':
	case len(rest) == 6 && (rest[0] == '+' || rest[0] == '-') && rest[3] == ':':
		hours, minutes := number(rest[1:3]), number(rest[4:])
		if hours < 0 || hours > 23 || minutes < 0 || minutes > 59 {
			return null
		}
		if rest[0] == '+' {
			minute -= 60*hours + minutes
		} else {
			minute += 60*hours + minutes
		}
	default:
		return null
	}
	return int64((epochDay(year, month, day)*86400+hour*3600+minute*60+second)*1000000 + micros)
}

// timestamps casts a column of RFC 3339 strings to microseconds since 1970, or to null where they are malformed.
//
//gouda:kernel
func timestamps(t kernel.Thread, out []int64, text []byte, starts []int32) {
	for i := range t.Range(len(out)) {
		out[i] = parseTimestamp(text[starts[i]:starts[i+1]])
	}
}

func setupTimestamps(e *h.Env) h.Pair {
	n, spoilt := e.Size(1<<23, 200), e.Size(100, 4)
	layouts := []string{time.RFC3339, "2006-01-02T15:04:05.000Z07:00", "2006-01-02T15:04:05.999999Z07:00"}
	zones := []*time.Location{time.UTC, time.UTC, time.FixedZone("", -8*3600), time.FixedZone("", 5*3600+1800)}
	distinct := h.Draw(e, min(n, 100_003), func(_ int, r *rand.Rand) []byte {
		s := time.UnixMicro(r.Int64N(2e15)).In(zones[r.IntN(len(zones))]).AppendFormat(nil, layouts[r.IntN(len(layouts))])
		if r.IntN(spoilt) == 0 {
			s[r.IntN(len(s))] = "9x"[r.IntN(2)]
		}
		return s
	})
	column := h.Tabulate(n, func(i int) []byte { return distinct[i%len(distinct)] })
	out, text, starts := h.Make[int64](e, n), h.Upload(e, slices.Concat(column...)), h.Upload(e, h.Offsets(column))
	return h.Pair{
		Go:   func() error { return launchTimestamps(e.Stream, cuda.Over(n), out, text, starts) },
		Peer: e.TwinOver("timestamps", n, out, text, starts, n),
		Check: h.Answer[int64]{Out: out, Plain: func() []int64 {
			return h.Tabulate(n, func(i int) int64 {
				when, err := time.Parse(time.RFC3339, string(column[i]))
				if err != nil {
					return null
				}
				return when.UnixMicro()
			})
		}}.Check(e),
	}
}
