package blas_test

import (
	"errors"
	"math"
	"math/big"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/gouda-gpu/gouda/array"
	"github.com/gouda-gpu/gouda/blas"
	"github.com/gouda-gpu/gouda/cuda"
)

func TestRotmgAgreesWithGonumOnOrdinaryNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		d1, d2, x, y := math.Exp(15*r.NormFloat64()), math.Exp(15*r.NormFloat64()), r.NormFloat64(), r.NormFloat64()
		_, e1, e2, rx := blas.Rotmg(d1, d2, x, y)
		if _, w1, w2, wx := reference.Drotmg(d1, d2, x, y); !(math.Abs(e1/w1-1)+math.Abs(e2/w2-1)+math.Abs(rx/wx-1) < 1e-14) {
			t.Fatalf("Rotmg(%v, %v, %v, %v) gave %v, %v, %v; want %v, %v, %v", d1, d2, x, y, e1, e2, rx, w1, w2, wx)
		}
	}
}

func TestRotmgAnswersOverTheWholeRange(t *testing.T) {
	rotmgOverRange[float64](t, 1020, 1e-14)
	rotmgOverRange[float32](t, 124, 1e-6)
}

func productOf[T blas.Real](factors ...T) *big.Float {
	p := big.NewFloat(1).SetPrec(300)
	for _, f := range factors {
		p.Mul(p, big.NewFloat(float64(f)))
	}
	return p
}

// rotmgOverRange checks, with no limit on exponents, that hᵀ·diag(rd)·h = diag(d) and h·(x, y) = (rx, 0).
func rotmgOverRange[T blas.Real](t *testing.T, exponents int, tolerance float64) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		var v [4]T
		for i := range v {
			v[i] = T(math.Ldexp(1+r.Float64(), []int{0, -exponents, exponents, r.IntN(2*exponents) - exponents}[r.IntN(4)]))
			if i > 0 && r.IntN(2) == 0 {
				v[i] = -v[i]
			}
		}
		d1, d2, x, y := v[0], v[1], v[2], v[3]
		h, e1, e2, rx := blas.Rotmg(d1, d2, x, y)
		total := productOf(d1, x, x)
		if total.Add(total, productOf(d2, y, y)).Sign() <= 0 {
			if h != [2][2]T{} {
				t.Fatalf("Rotmg%v has no answer, but gave %v", v, h)
			}
			continue
		}
		// Each is terms that should cancel, and a size that the error is measured against too.
		for i, terms := range [][]*big.Float{
			{productOf(e1, h[0][0], h[0][0]), productOf(e2, h[1][0], h[1][0]), productOf(-d1)},
			{productOf(e1, h[0][1], h[0][1]), productOf(e2, h[1][1], h[1][1]), productOf(-d2)},
			{productOf(h[0][0], x), productOf(h[0][1], y), productOf(-rx)},
			{productOf(e1, rx, rx), productOf(-d1, x, x), productOf(-d2, y, y)},
		} {
			sum, size := new(big.Float), new(big.Float)
			for _, term := range terms {
				sum.Add(sum, term)
				size.Add(size, term.Abs(term))
			}
			if miss, _ := sum.Quo(sum, size).Float64(); math.Abs(miss) > tolerance {
				t.Fatalf("Rotmg%v gave %v, %v, %v, %v: equation %d misses by %v", v, h, e1, e2, rx, i, miss)
			}
		}
		rest := productOf(h[1][0], x)
		rest.Add(rest, productOf(h[1][1], y))
		if miss, _ := rest.Mul(rest, rest).Mul(rest, productOf(e2)).Quo(rest, total).Float64(); math.Abs(miss) > tolerance {
			t.Fatalf("Rotmg%v gave %v, which leaves %v of y", v, h, miss)
		}
	}
}

func TestRotmRefusesWhatRotmgCouldNotAnswer(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *cuda.Device) {
		s := dev.Stream()
		x, y := must(cuda.Upload(s, []float64{2})), must(cuda.Upload(s, []float64{3}))
		for _, v := range [][4]float64{{-1, 1, 1, 1}, {1, -1, 1, 1}, {0, -1, 1, 1}, {math.Inf(1), 1, 1, 1}, {1, 1, 1, math.Inf(-1)}} {
			h, _, _, _ := blas.Rotmg(v[0], v[1], v[2], v[3])
			if err := blas.Rotm(s, x, y, h); !errors.Is(err, cuda.ErrInvalid) {
				t.Errorf("after Rotmg%v: got %v", v, err)
			}
		}
		wantValues(t, s, array.Vector(x), 2)
		if h, _, _, _ := blas.Rotmg(1, 0, 1, math.NaN()); !math.IsNaN(h[0][0]) {
			t.Errorf("a NaN gave %v", h)
		}
	})
}

func TestRotgAnswersOverTheWholeRange(t *testing.T) {
	for _, k := range []float64{0x1p-1074, 0x1p-600, 0x1p600, 0x1.ep1021} {
		if cos, sin, _ := blas.Rotg(-3*k, 4*k); math.Abs(cos+0.6)+math.Abs(sin-0.8) > 1e-15 {
			t.Errorf("at a scale of %v, cos and sin are %v and %v", k, cos, sin)
		}
		if cos, sin, _ := blas.Rotg(complex(3*k, 3*k), complex(4*k, 4*k)); !(math.Abs(cos-0.6)+cmplx.Abs(sin-0.8) < 1e-15) {
			t.Errorf("at a scale of %v, complex numbers give %v and %v", k, cos, sin)
		}
	}
}
