package ptxsim_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/test/kernelrun"
)

// operands holds an instruction's result and then its sources.
type operands [5]uint64

// instructionKernel makes a kernel that runs one instruction on each element of a []operands.
// The instruction names its operands by width and position: %p0, %h1, %r2, %d3.
func instructionKernel(instruction string) *abi.Kernel {
	var b strings.Builder
	b.WriteString(`.visible .entry k(.param .align 8 .b8 args[40]) {
		.reg .pred %p<5>; .reg .b16 %h<5>; .reg .b32 %i, %r<5>; .reg .b64 %at, %d<5>;
		ld.param.u64 %at, [args+16]; mov.u32 %i, %ctaid.x; mad.wide.u32 %at, %i, 40, %at;
	`)
	for i := 1; i < 5; i++ {
		fmt.Fprintf(&b, "ld.u64 %%d%d, [%%at+%d]; cvt.u32.u64 %%r%[1]d, %%d%[1]d; cvt.u16.u64 %%h%[1]d, %%d%[1]d; setp.ne.u64 %%p%[1]d, %%d%[1]d, 0;\n", i, 8*i)
	}
	b.WriteString(instruction + ";\n")
	b.WriteString(map[byte]string{
		'p': "selp.b64 %d0, 1, 0, %p0;", 'h': "cvt.u64.u16 %d0, %h0;", 'r': "cvt.u64.u32 %d0, %r0;",
	}[instruction[strings.Index(instruction, "%")+1]])
	b.WriteString("st.u64 [%at], %d0;\n}\n")
	return abi.FromPTX(instruction, 40, "k", b.String())
}

func evaluate(t *testing.T, p kernelrun.Program, loadErr error, cases []operands) []operands {
	t.Helper()
	if loadErr != nil {
		t.Fatal(loadErr)
	}
	results := append([]operands(nil), cases...)
	in := kernelrun.NewInput(kernelrun.Blocks(len(cases), 1), results)
	o, err := p.Run(in)
	if err != nil {
		t.Fatal(err)
	}
	in.Store(o)
	return results
}

func single(x float32) uint64 { return uint64(math.Float32bits(x)) }
func double(x float64) uint64 { return math.Float64bits(x) }

const (
	minus1  = 1<<64 - 1
	nan32   = 0x7FFFFFFF
	minus0  = 1 << 31
	oneUp32 = 0x3F800001 // the float32 after 1
)

// The expected values are worked out from the specification.
var instructions = map[string][]operands{
	"add.sat.s32 %r0, %r1, %r2":                {{1<<31 - 1, 1 << 30, 1 << 30}},
	"dp4a.s32.u32 %r0, %r1, %r2, %r3":          {{1000 - 255 + 2*3, 0x020000FF, 0x030500FF, 1000}},
	"vabsdiff4.u32.u32.u32 %r0, %r1, %r2, %r3": {{0xFF0200FE, 0xFF010701, 0x000307FF, 9}},
	"sub.s16 %h0, %h1, %h2":                    {{0xFFFF, 1, 2}},
	"mul.hi.s64 %d0, %d1, %d2":                 {{minus1, minus1, 5}, {1 << 62, 1 << 63, 1 << 63}},
	"mul.hi.u64 %d0, %d1, %d2":                 {{4, minus1, 5}},
	"mul.hi.s32 %r0, %r1, %r2":                 {{1<<32 - 1, minus1, 5}},
	"mul.wide.s32 %d0, %r1, %r2":               {{minus1 - 4, minus1, 5}},
	"mad.wide.u32 %d0, %r1, %r2, %d3":          {{1<<33 - 1, minus1, 2, 1}},
	"div.s32 %r0, %r1, %r2":                    {{1<<32 - 2, minus1 - 6, 3}},
	"rem.s64 %d0, %d1, %d2":                    {{minus1, minus1 - 6, 3}},
	"rem.u32 %r0, %r1, %r2":                    {{5, minus1, 10}},
	"abs.s32 %r0, %r1":                         {{1, minus1}, {1 << 31, 1 << 31}},
	"min.s32 %r0, %r1, %r2":                    {{1<<32 - 1, minus1, 5}},
	"max.u64 %d0, %d1, %d2":                    {{minus1, minus1, 5}},
	"sad.s32 %r0, %r1, %r2, %r3":               {{16, minus1, 5, 10}},
	"shl.b32 %r0, %r1, %r2":                    {{0, 1, 32}, {6, 3, 1}},
	"shr.s32 %r0, %r1, %r2":                    {{1<<32 - 1, 1 << 31, 99}},
	"shr.u64 %d0, %d1, %r2":                    {{0, minus1, 64}, {1, minus1, 63}},
	"shf.l.wrap.b32 %r0, %r1, %r2, %r3":        {{5, 1 << 31, 2, 33}},
	"shf.r.clamp.b32 %r0, %r1, %r2, %r3":       {{2, 1, 2, 33}},
	"bfe.s32 %r0, %r1, %r2, %r3":               {{1<<32 - 2, 0xE0, 4, 4}, {1<<32 - 1, 1 << 31, 40, 4}, {0, minus1, 4, 0}},
	"bfe.u64 %d0, %d1, 60, 8":                  {{15, minus1}},
	"bfi.b32 %r0, %r1, %r2, %r3, %r4":          {{0xF5F, 0x35, 0xFFF, 4, 4}},
	"bfind.s32 %r0, %r1":                       {{1<<32 - 1, minus1}, {2, 5}},
	"bfind.shiftamt.u64 %r0, %d1":              {{61, 5}},
	"prmt.b32 %r0, %r1, %r2, %r3":              {{0xFF558011, 0x44338011, 0x55, 0x9410}},
	"brev.b32 %r0, %r1":                        {{3 << 30, 3}},
	"clz.b64 %r0, %d1":                         {{64, 0}, {62, 3}},
	"popc.b64 %r0, %d1":                        {{64, minus1}},
	"lop3.b32 %r0, %r1, %r2, %r3, 0xCA":        {{0xA5, 0xF0, 0xAA, 0x55}},
	"xor.pred %p0, %p1, %p2":                   {{0, 1, 1}, {1, 0, 1}},
	"selp.b64 %d0, %d1, %d2, %p3":              {{4, 4, 5, 1}, {5, 4, 5, 0}},
	"setp.lt.s16 %p0, %h1, %h2":                {{1, minus1, 0}},
	"setp.hs.u32 %p0, %r1, %r2":                {{1, minus1, 0}},
	"setp.ne.f32 %p0, %r1, %r2":                {{0, nan32, 0}, {0, minus0, 0}},
	"setp.geu.f64 %p0, %d1, %d2":               {{1, minus1, 0}, {0, 0, double(1)}},
	"setp.lt.or.s32 %p0, %r1, %r2, !%p3":       {{1, 1, 0, 0}, {0, 1, 0, 1}},
	"set.eq.f32.u32 %r0, %r1, %r2":             {{single(1), 3, 3}},
	"add.rn.f32 %r0, %r1, %r2":                 {{single(1), single(1), single(0x1p-24)}},
	"add.rp.f32 %r0, %r1, %r2":                 {{oneUp32, single(1), 1}},
	"add.rz.f32 %r0, %r1, %r2":                 {{0x7F7FFFFF, 0x7F7FFFFF, 0x7F7FFFFF}},
	"sub.rm.f64 %d0, %d1, %d2":                 {{1 << 63, double(1), double(1)}, {double(1) - 1, double(1), 1}},
	"mul.rp.f64 %d0, %d1, %d2":                 {{1, 1, 1}},
	"mul.rn.ftz.f32 %r0, %r1, %r2":             {{minus0, minus0 | 1, single(1e30)}},
	"fma.rn.f32 %r0, %r1, %r2, %r3":            {{single(0x1p-46), oneUp32, oneUp32, single(-1 - 0x1p-22)}, {oneUp32, single(0x1p-24 + 0x1p-47), single(1 - 0x1p-23), oneUp32}},
	"fma.rm.f32 %r0, %r1, %r2, %r3":            {{single(1) - 1, 1, single(-1), single(1)}},
	"fma.rn.sat.f32 %r0, %r1, %r2, %r3":        {{0, nan32, 0, 0}, {single(1), single(2), single(2), 0}},
	"fma.rn.f64 %d0, %d1, %d2, %d3":            {{double(0x1p-104), double(1) + 1, double(1) + 1, double(-1 - 0x1p-51)}},
	"div.rn.f32 %r0, %r1, %r2":                 {{0x3EAAAAAB, single(1), single(3)}},
	"div.rz.f32 %r0, %r1, %r2":                 {{0x3EAAAAAA, single(1), single(3)}},
	"rcp.rp.f64 %d0, %d1":                      {{0x3FD5555555555556, double(3)}},
	"sqrt.rp.f32 %r0, %r1":                     {{0x3FB504F4, single(2)}, {single(2), single(4)}},
	"sqrt.rn.f64 %d0, %d1":                     {{double(math.Sqrt2), double(2)}},
	"min.f32 %r0, %r1, %r2":                    {{5, nan32, 5}, {minus0, 0, minus0}},
	"max.f64 %d0, %d1, %d2":                    {{5, 5, minus1}},
	"copysign.f32 %r0, %r1, %r2":               {{single(-2), minus0, single(2)}},
	"testp.normal.f32 %p0, %r1":                {{1, 0}, {0, 1}},
	"testp.infinite.f64 %p0, %d1":              {{1, double(math.Inf(-1))}, {0, minus1}},
	"ex2.approx.ftz.f32 %r0, %r1":              {{single(8), single(3)}},
	"cvt.s32.s8 %r0, %r1":                      {{1<<32 - 128, 0x180}},
	"cvt.s8.u32 %r0, %r1":                      {{1<<32 - 128, 0x180}},
	"cvt.u64.s32 %d0, %r1":                     {{minus1, 1<<32 - 1}},
	"cvt.sat.u8.s32 %r0, %r1":                  {{0, minus1}, {255, 300}},
	"cvt.rzi.s32.f32 %r0, %r1":                 {{0, nan32}, {1<<31 - 1, single(1e20)}, {1<<32 - 1, single(-1.9)}},
	"cvt.rni.u64.f64 %d0, %d1":                 {{2, double(2.5)}, {0, double(-7)}, {minus1, double(1e30)}},
	"cvt.rmi.s16.f64 %r0, %d1":                 {{1<<32 - 1<<15, double(-1e9)}},
	"cvt.rpi.f32.f32 %r0, %r1":                 {{minus0, single(-0.5)}},
	"cvt.rn.f32.u64 %r0, %d1":                  {{single(0x1p63 + 0x1p40), 1<<63 + 1<<39 + 1}},
	"cvt.rz.f64.s64 %d0, %d1":                  {{double(0x1p63) - 1, 1<<63 - 1}},
	"cvt.rm.f32.f64 %r0, %d1":                  {{minus0 | 1, double(-1e-300)}},
	"cvt.f64.f32 %d0, %r1":                     {{double(0x1p-149), 1}},
	"cvt.rn.f16.f32 %h0, %r1":                  {{0x7C00, single(65520)}, {0x7BFF, single(65519)}, {2, single(0x1.8p-24)}, {0x3C00, single(1)}},
	"cvt.rz.f16.f64 %h0, %d1":                  {{0xFBFF, double(-1e9)}},
	"cvt.f32.f16 %r0, %h1":                     {{single(0x1p-24), 1}, {single(-2), 0xC000}},
	"fma.rn.f16 %h0, %h1, %h2, %h3":            {{0x4500, 0x4000, 0x4000, 0x3C00}},
	"cvt.rn.sat.f32.s32 %r0, %r1":              {{single(1), 9}},
	"mad.hi.u32 %r0, %r1, %r2, %r3":            {{6, minus1, 5, 2}},
	"mov.b64 %d0, {%h1, %h2, %h3, %h4}":        {{0x4000300020001, 1, 2, 3, 4}},
	"setp.eq.ftz.f32 %p0, %r1, 0f00000000":     {{1, 1}},
}

func TestInstructions(t *testing.T) {
	for instruction, cases := range instructions {
		p, err := kernelrun.Simulate(instructionKernel(instruction))
		for i, got := range evaluate(t, p, err, cases) {
			if got != cases[i] {
				t.Errorf("%s of %#x is %#x, want %#x", instruction, got[1:], got[0], cases[i][0])
			}
		}
	}
}

func TestInstructionsMatchTheGPU(t *testing.T) {
	gpu, err := kernelrun.OpenGPU()
	if err != nil {
		t.Skip(err)
	}
	edges := []uint64{
		0, 1, 2, 31, 32, 33, 64, 255, 0x7C00, 0x8000, 1 << 23, nan32, minus0, 0x7F800000, 0xFF800000, 1<<32 - 1, 1<<63 - 1, 1 << 63, minus1,
		single(1), single(-1), single(0.5), single(2.5), single(0x1p31), double(1), double(-2.5), double(0x1p63), double(math.Inf(1)),
	}
	rng := rand.New(rand.NewPCG(1, 2))
	cases := make([]operands, 8000)
	for i := range cases {
		for j := range cases[i] {
			cases[i][j] = []uint64{
				edges[rng.IntN(len(edges))], edges[rng.IntN(len(edges))], rng.Uint64(), rng.Uint64() >> rng.IntN(64),
				single(float32(100 * rng.NormFloat64())), double(100 * rng.NormFloat64()),
			}[rng.IntN(6)]
		}
	}
	for instruction := range instructions {
		if strings.Contains(instruction, ".approx") {
			continue
		}
		k := instructionKernel(instruction)
		simulated, err := kernelrun.Simulate(k)
		got := evaluate(t, simulated, err, cases)
		loaded, err := gpu.Load(k)
		for i, want := range evaluate(t, loaded, err, cases) {
			if got[i] != want && !unspecified(instruction, got[i], want) {
				t.Errorf("%s of %#x is %#x, and %#x on the GPU", instruction, want[1:], got[i][0], want[0])
				break
			}
		}
	}
}

// unspecified reports whether two results may differ: after division by zero, or as two NaNs.
func unspecified(instruction string, a, b operands) bool {
	isNaN := func(v uint64) bool {
		switch {
		case strings.Contains(instruction, "%h0"):
			return v&0x7FFF > 0x7C00
		case strings.Contains(instruction, "%r0"):
			return v&nan32 > 0x7F800000
		}
		return math.IsNaN(math.Float64frombits(v))
	}
	if strings.Contains(instruction, ".f") {
		return isNaN(a[0]) && isNaN(b[0]) && !strings.Contains(instruction, "i.")
	}
	divides := strings.HasPrefix(instruction, "div") || strings.HasPrefix(instruction, "rem")
	return divides && (a[2] == 0 || uint32(a[2]) == 0 && strings.Contains(instruction, "32"))
}
