package signature_test

import (
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/gouda-gpu/gouda/internal/device/signature"
)

const (
	bytes   = signature.Bytes
	integer = signature.Integer
	float   = signature.Float
)

func TestEachFormOfParameter(t *testing.T) {
	for declaration, want := range map[string]signature.Param{
		".param .u64 p":                            {8, integer},
		".param .b64 .ptr .global .align 16 p":     {8, integer},
		".param .u64.ptr.global.align 16 p":        {8, integer},
		".param .f32 b8":                           {4, float},
		".param .b32 p /* .f64 q[2], */":           {4, bytes},
		".param .align 8 .b8 s[24]":                {24, bytes},
		".param .align 8 .u8 s[ 24 ]":              {24, bytes},
		".param .b8 s[0x10]":                       {16, bytes},
		".param .b8 s[010]":                        {8, bytes},
		".param .b8 s[0b11U]":                      {3, bytes},
		".param .v2 .f32 v":                        {8, float},
		".param .align 16 .v4.u32 v[2]":            {32, integer},
		".param .b32 m[2][4]":                      {32, bytes},
		".param .f16x2 h // .param .f64 unused,\n": {4, bytes},
	} {
		ptx := `.file 1 "a//.entry k(" .visible .entry kk(.param .u8 other) {} .entry k(.param .s16 first,` + declaration + ") .maxntid 1, 2 { call f(a); }"
		if got := signature.InPTX(ptx)["k"]; !slices.Equal(got, []signature.Param{{2, integer}, want}) {
			t.Errorf("%s: got %v, want %v second", declaration, got, want)
		}
	}
}

func TestKernelsWithNoParametersOrUnreadableOnes(t *testing.T) {
	got := signature.InPTX(".entry a {} .entry b() {} .entry c .maxntid 1 {} .entry d(.param .texref t) {} .entry e(.param .b8 s[]) {}")
	if want := (map[string][]signature.Param{"a": nil, "b": nil, "c": nil}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFatbinsGiveTheirPTX(t *testing.T) {
	want := []signature.Param{{8, integer}, {8, float}, {4, float}, {8, bytes}, {1, integer}}
	for _, mode := range []string{"none", "speed", "size"} {
		image, err := os.ReadFile("testdata/" + mode + ".fatbin")
		if err != nil {
			t.Fatal(err)
		}
		if got := signature.InFatbin(image)["scale"]; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", mode, got, want)
		}
		for i := range 200 { // damage must not panic or hang
			damaged := slices.Clone(image)
			damaged[i] ^= 0xff
			signature.InFatbin(damaged)
			signature.InFatbin(image[:i])
		}
	}
}

func TestOnlyNumbersOfTheSameClassPass(t *testing.T) {
	type celsius float32
	for _, c := range []struct {
		value    any
		accepted []signature.Class
	}{
		{2, []signature.Class{bytes, integer}},
		{true, []signature.Class{bytes, integer}},
		{uintptr(0), []signature.Class{bytes, integer}},
		{2.0, []signature.Class{bytes, float}},
		{celsius(2), []signature.Class{bytes, float}},
		{[2]float32{}, []signature.Class{bytes, float}},
		{struct{ n int32 }{}, []signature.Class{bytes, integer}},
		{complex64(2), []signature.Class{bytes}},
	} {
		typ := reflect.TypeOf(c.value)
		for _, class := range []signature.Class{bytes, integer, float} {
			if p := (signature.Param{Size: int(typ.Size()), Class: class}); p.Refuses(typ) == slices.Contains(c.accepted, class) {
				t.Errorf("%v refuses %v: %v", p, typ, p.Refuses(typ))
			}
		}
	}
}
