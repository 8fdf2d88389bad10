package ptx

import "testing"

func TestSymbolsReadLikeGoNames(t *testing.T) {
	for name, want := range map[string]string{
		"sum[float32, int]": "sum$float32$int",
		"sum[image.Point]":  "sum$image$$Point",
		"sum[image, Point]": "sum$image$Point",
		"ö":                 "_$0000F6",
	} {
		if got := symbolFor(name); got != want {
			t.Errorf("%s is spelt %s, want %s", name, got, want)
		}
	}
}
