package abi

import "testing"

func TestShortRowsLeaveFewThreadsIdle(t *testing.T) {
	for row, want := range map[int]int{3: 4, 36: 8, 48: 16, 64: 32, 100: 16, 1000: 32} {
		if got := coverBlock([2]int{row, 1 << 20}, 2, warpThreads, CoverThreads)[0]; got != want {
			t.Errorf("rows of %d get blocks %d wide, want %d", row, got, want)
		}
	}
}

func TestBlocksShrinkOnlyWhereThatFillsTheGPUBetter(t *testing.T) {
	for _, c := range []struct{ threads, registers, want int }{
		{1000, 32, 64}, {132 * 128, 32, 128}, {1 << 16, 70, 256}, {40000, 32, 64},
		{1 << 24, 0, 256}, {1 << 24, 40, 256}, {1 << 24, 48, 128}, {1 << 17, 150, 128},
	} {
		if got := coverSize(c.threads, 132, c.registers); got != c.want {
			t.Errorf("%d threads of %d registers get blocks of %d, want %d", c.threads, c.registers, got, c.want)
		}
	}
}
