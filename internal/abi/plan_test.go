package abi

import "testing"

func TestShortRowsLeaveFewThreadsIdle(t *testing.T) {
	for row, want := range map[int]int{3: 4, 36: 8, 48: 16, 64: 32, 100: 16, 1000: 32} {
		if got := coverBlock([2]int{row, 1 << 20}, 2, warpThreads, 132)[0]; got != want {
			t.Errorf("rows of %d get blocks %d wide, want %d", row, got, want)
		}
	}
}
