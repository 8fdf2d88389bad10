package rand

import (
	"math"
	"testing"
)

func TestNormalsAgreeWithPackageMath(t *testing.T) {
	words := []uint64{0, 1 << 11, 1<<61 - 1, 1 << 61, 1 << 62, 1 << 63, 7<<61 - 1, 7 << 61, math.MaxUint64}
	source := NewSource(1, 1)
	for i := range 300 {
		words = append(words, source.Uint64(), source.Uint64()>>(i%53), ^(source.Uint64() >> (i % 53)))
	}
	for _, u := range words {
		for _, v := range words[:100] {
			radius := math.Sqrt(-2 * math.Log(1-unit64(u)))
			sin, cos := math.Sincos(float64(int64(v)) * math.Pi * 0x1p-63)
			if x, y := normals64(u, v); !(math.Hypot(x-radius*cos, y-radius*sin) <= 1.5e-15*radius) {
				t.Fatalf("%#x, %#x gave %v, %v; want %v, %v", u, v, x, y, radius*cos, radius*sin)
			}
			if x, y := normals32(uint32(u>>32), uint32(v>>32)); !(math.Hypot(float64(x), float64(y)) < 6.8) {
				t.Fatalf("%#x, %#x gave %v, %v", u, v, x, y)
			}
		}
	}
}
