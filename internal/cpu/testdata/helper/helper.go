// Package helper holds faults that lie outside a kernel's package.
package helper

import "iter"

// At indexes x on line 7.
func At(x []int, i int) int { return x[i] }

// First yields n elements of x, and indexes it on line 13.
func First(x []int, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(x[i]) {
				return
			}
		}
	}
}
