package ptxsim_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/ptxsim"
)

const outAddress = 0x1000_0000

type memory []byte

func (m memory) Resolve(addr uint64) (uint64, []byte, bool) {
	return outAddress, m, addr-outAddress < uint64(len(m))
}

// source makes a kernel of body, in which %out points to the output, %i is the thread's number in
// the grid, and %own points to word %i of the output.
func source(prelude, body string) string {
	return `.version 6.3
.target sm_70
.address_size 64
.file 1 "a.go"
` + prelude + `
.visible .entry k(.param .align 8 .b8 args[8]) {
	.reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %i, %r<12>; .reg .b64 %out, %own, %d<4>;
	.loc 1 2 3
	ld.param.u64 %out, [args];
	mov.u32 %r10, %ctaid.x; mov.u32 %r11, %ntid.x; mov.u32 %i, %tid.x;
	mad.lo.s32 %i, %r10, %r11, %i;
	mad.wide.s32 %own, %i, 4, %out;
` + body + "\n}\n"
}

func run(prelude, body string, blocks, threads, words int) ([]uint32, error) {
	m, err := ptxsim.Parse(source(prelude, body))
	if err != nil {
		return nil, err
	}
	out := make(memory, 4*words)
	err = m.Run(ptxsim.Launch{
		Entry: "k", Grid: [3]int{blocks, 1, 1}, Block: [3]int{threads, 1, 1}, SharedBytes: 16,
		Params: binary.LittleEndian.AppendUint64(nil, outAddress), Memory: out, MaxSteps: 1 << 22,
	})
	got := make([]uint32, words)
	for i := range got {
		got[i] = binary.LittleEndian.Uint32(out[4*i:])
	}
	return got, err
}

func TestPrograms(t *testing.T) {
	for _, c := range []struct {
		name, prelude, body string
		blocks, threads     int
		want                []uint32
	}{
		{"barrier and shared memory", "", `
			.shared .align 4 .b8 s[12];
			mov.u32 %r0, s; mov.u32 %r1, %tid.x;
			mad.lo.s32 %r2, %r1, 4, %r0; st.shared.u32 [%r2], %i;
			bar.sync 0;
			mad.lo.s32 %r2, %r1, -4, %r0; ld.shared.u32 %r3, [%r2+8]; st.global.u32 [%own], %r3;`,
			2, 3, []uint32{2, 1, 0, 5, 4, 3}},
		{"exited threads count as arrived", "", `
			setp.eq.s32 %p0, %i, 1; @%p0 exit;
			bar.red.popc.u32 %r0, 0, !%p0; vote.sync.ballot.b32 %r1, !%p0, -1;
			mad.lo.s32 %r0, %r0, 100, %r1; st.u32 [%own], %r0;`,
			1, 3, []uint32{205, 0, 205}},
		{"shuffles", "", `
			shfl.sync.up.b32 %r0|%p0, %i, 1, 0, -1; shfl.sync.bfly.b32 %r1, %i, 2, 31, -1;
			selp.b32 %r2, 100, 0, %p0; mad.lo.s32 %r2, %r0, 10, %r2; add.s32 %r2, %r2, %r1; st.u32 [%own], %r2;`,
			1, 4, []uint32{2, 103, 110, 121}},
		{"a shuffle from an absent lane is poison", "", "shfl.sync.down.b32 %r0, %i, 1, 31, -1; st.u32 [%own], %r0;",
			1, 2, []uint32{1, 0xA5A5A5A5}},
		{"match and activemask", "", `
			and.b32 %r0, %i, 1; match.any.sync.b32 %r1, %r0, -1;
			setp.lt.s32 %p0, %i, 2; @%p0 activemask.b32 %r1; st.u32 [%own], %r1;`,
			1, 4, []uint32{3, 3, 5, 10}},
		{"each thread polls for the next, across blocks", "", `
			setp.eq.s32 %p0, %i, 3; mov.b32 %r0, 0; @%p0 bra done;
			wait: ld.acquire.gpu.u32 %r0, [%own+4]; setp.eq.s32 %p0, %r0, 0; @%p0 bra wait;
			done: add.s32 %r0, %r0, 1; st.release.gpu.u32 [%own], %r0;`,
			2, 2, []uint32{4, 3, 2, 1}},
		{"atomics", "", `
			red.global.add.u32 [%out], %i; atom.inc.u32 %r0, [%out+4], 3; atom.cas.b32 %r0, [%out+8], %i, 7;
			neg.s32 %r1, %i; atom.relaxed.gpu.global.min.s32 %r0, [%out+12], %r1;`,
			2, 3, []uint32{15, 2, 7, 1<<32 - 5}},
		{"initialised data", ".global .align 4 .b8 a[8] = {1, 0, 0, 0, 2, 1};\n.global .u64 p[] = {generic(a)+4};",
			"ld.global.u64 %d0, [p]; ld.u32 %r0, [%d0]; st.u32 [%own], %r0;", 1, 1, []uint32{258}},
		{"dynamic shared and local memory, by generic address", ".extern .shared .align 16 .b8 s[];", `
			.local .align 8 .b8 l[8];
			cvta.shared.u64 %d0, s; mov.u64 %d1, l; cvta.local.u64 %d1, %d1;
			mov.u32 %r0, %dynamic_smem_size; st.v2.u32 [%d0+8], {%r0, 255}; ld.shared.u64 %d2, [s+8];
			st.u64 [%d1], %d2; ld.local.u32 %r0, [l]; ld.local.s8 %r1, [l+4];
			isspacep.shared %p0, %d0; isspacep.global %p1, %d1; selp.b32 %r2, 1, 0, %p0; selp.b32 %r3, 1, 0, %p1;
			st.global.v4.u32 [%out], {%r0, %r1, %r2, %r3};`,
			1, 1, []uint32{16, 1<<32 - 1, 1, 0}},
		{"nested scopes", "", `
			mov.b32 %r0, 1;
			{ .reg .b32 %r0; mov.b32 %r0, 2; bra skip; trap; skip: mov.b32 %r1, %r0; }
			{ bra skip; trap; skip: } st.v2.u32 [%out], {%r0, %r1};`,
			1, 1, []uint32{1, 2}},
		{"recursive calls", `
			.func (.reg .b32 r) factorial(.param .b32 n) {
				.reg .b32 a, b; .reg .pred p; .param .b32 m;
				ld.param.u32 a, [n]; mov.b32 r, 1; setp.eq.s32 p, a, 0; @p ret;
				sub.s32 b, a, 1; st.param.u32 [m], b; call.uni (r), factorial, (m); mul.lo.s32 r, r, a;
			}`,
			"{ .param .b32 n; st.param.u32 [n], %i; call (%r0), factorial, (n); } st.u32 [%own], %r0;",
			1, 5, []uint32{1, 1, 2, 6, 24}},
		{"carries, packing and paired predicates", "", `
			add.cc.u32 %r0, -1, 2; addc.u32 %r1, 5, 0; mov.b64 %d0, {%r0, %r1}; mov.b64 {%r1, %r0}, %d0;
			setp.eq.s32 %p2, %i, 1; setp.lt.and.s32 %p0|%p1, %r1, %r0, !%p2;
			selp.b32 %r2, 1, 0, %p0; selp.b32 %r3, 1, 0, %p1; st.v4.u32 [%out], {%r0, %r1, %r2, %r3};`,
			1, 1, []uint32{6, 1, 1, 0}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := run(c.prelude, c.body, c.blocks, c.threads, len(c.want))
			if err != nil || !slices.Equal(got, c.want) {
				t.Errorf("got %v, %v; want %v", got, err, c.want)
			}
		})
	}
}

func TestMistakesAreErrorsWithTheirLine(t *testing.T) {
	const variables = ".shared .align 4 .b8 s[8], s2[8]; .local .align 4 .b8 l[8];"
	const split = "setp.eq.s32 %p0, %i, 0; "
	for body, want := range map[string]string{
		"st.global.u32 [%out+16], 0;":                         "no global memory",
		"ld.global.u32 %r0, [%out+-4];":                       "no global memory",
		"ld.shared.u32 %r0, [s+8];":                           "out of bounds",
		"ld.shared.u32 %r0, [s2-4];":                          "out of bounds",
		"ld.local.u32 %r0, [l+8];":                            "out of bounds",
		"ld.global.u32 %r0, [%out+2];":                        "misaligned",
		"ld.global.v2.u32 {%r0, %r1}, [%out+4];":              "misaligned",
		"ld.shared.u64 %d0, [s];":                             "misaligned",
		"ld.shared.u32 %r0, [%out];":                          "no shared memory",
		"ld.global.u32 %r0, [s];":                             "in shared memory, not global",
		"cvta.shared.u64 %d0, s; ld.global.u32 %r0, [%d0];":   "no global memory",
		"mov.u64 %d0, s; ld.u32 %r0, [%d0];":                  "no global memory",
		"cvta.to.shared.u64 %d0, %out; st.shared.u8 [%d0],0;": "no shared memory",
		"cvta.local.u64 %d0, l; red.add.u32 [%d0], 1;":        "atomic operation on local",
		"st.param.u32 [args], 0;":                             "read-only",
		"ld.global.nc.u32 %r0, [%out]; st.u8 [%out+3], 0;":    "ld.global.nc",
		"add.s32 %r0, %r1, 1;":                                "%r1 is read before",
		"@%p0 ret;":                                           "%p0 is read before",
		split + "@%p0 mov.b32 %r0, 1; st.u32 [%own], %r0;":    "thread [1 0 0]: %r0 is read before",
		split + "@%p0 bar.sync 0; @!%p0 bar.warp.sync 3;":     "deadlock",
		split + "@%p0 bar.sync 0; @!%p0 bar.sync 0;":          "waits at the barrier",
		"bar.warp.sync 1;":                                    "not in its own mask",
		"again: bra again;":                                   "has not ended",
		"trap;":                                               "trap",
		"frob.b32 %r0, %r1;":                                  "unsupported",
		"add.frob.s32 %r0, %i, 1;":                            "unsupported",
		"cvt.f32.f64 %r0, %out;":                              "unsupported",
		"add.s64 %d0, %i, 1;":                                 "not of the type",
		"mov.b32 %r12, 1;":                                    "not a declared register",
		"bra nowhere;":                                        "no label",
	} {
		_, err := run("", variables+"\n"+body, 1, 2, 4)
		e, ok := errors.AsType[*ptxsim.Error](err)
		if !ok || e.Text != body || !strings.Contains(e.Err.Error(), want) {
			t.Errorf("%s\ngave %v\nwant %q at that line", body, err, want)
		}
	}
}

func BenchmarkLoop(b *testing.B) {
	const body = `mov.b32 %r0, 0;
		loop: ld.global.u32 %r1, [%own]; mad.lo.s32 %r1, %r1, 3, %r0; st.global.u32 [%own], %r1;
		add.s32 %r0, %r0, 1; setp.lt.s32 %p0, %r0, 1000; @%p0 bra loop;`
	for b.Loop() {
		if _, err := run("", body, 2, 256, 512); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*512*6000), "ns/instruction")
}
