package launch_test

//go:generate go tool gouda gen

import (
	"image"

	gk "github.com/gouda-gpu/gouda/kernel"
)

type padded struct {
	flag bool
	wide complex128
	tiny int8
	_    int32
	grid [2][3]uint16
	z    complex64
	_    struct{}
}

//gouda:kernel
func echo(t gk.Thread, b bool, in padded, c int8, out []padded) {
	for i := range t.Range(len(out)) {
		out[i] = in
		out[i].flag = in.flag && b
		out[i].tiny += c
	}
}

type (
	row      []float32
	pair     [2]row
	weighted struct {
		weight float32
		values row
	}
	bundle struct {
		image.Point
		weighted
		rows  pair
		extra [2]struct {
			on     bool
			values []float32
		}
	}
)

//gouda:kernel
func gather(t gk.Thread, in bundle, out row) {
	for i := range t.Range(len(out)) {
		out[i] = float32(in.X) + in.weight*in.values[i] + in.rows[0][i] + in.rows[1][i]
		if in.extra[1].on {
			out[i] += in.extra[1].values[i] + float32(cap(in.extra[0].values))
		}
	}
}

type (
	metres      float64
	view[T any] struct {
		data []T
		step int
	}
)

//gouda:kernel
func convert[To float32 | metres, From int8 | uint32](t gk.Thread, dst view[To], src []From) {
	for i := range t.Range(len(src)) {
		dst.data[i*dst.step] = To(src[i])
	}
}

// Its instances have the same parameters, so only the type argument tells them apart.
//
//gouda:kernel
func wrap[T int8 | int16](t gk.Thread, x []int) {
	for i := range t.Range(len(x)) {
		x[i] = int(T(x[i]))
	}
}

//gouda:kernel
func names(thread gk.Thread, s, g, cuda, kernel, args, params, p, t, _, nil, goudaLaunch, names int, view view[int], int int) {
	for i := range thread.Range(1) {
		view.data[i] = s + g + cuda + kernel + args + params + p + t + nil + goudaLaunch + names + int
	}
}

// A library hands out a type such as opaqueArg, with fields in any order and more of them.
type opaque struct {
	Data  []int32
	Scale int32
}

//gouda:kernel
func scale(t gk.Thread, o opaque) {
	for i := range t.Range(len(o.Data)) {
		o.Data[i] *= o.Scale
	}
}

//gouda:kernel
func many(t gk.Thread, parts [40][]int32, weights [300]int32, out []int32) {
	for i := range t.Range(len(parts)) {
		out[i] = parts[i][0] * weights[7*i]
	}
}

//gouda:kernel
func tooMany(t gk.Thread, big [511]int) {}

//gouda:kernel
func Nothing(gk.Thread) {}

//gouda:kernel
func größe(t gk.Thread, länge []int32) {
	for i := range t.Range(len(länge) + 1) {
		länge[i] = 1
	}
}

//gouda:kernel
func isNil(t gk.Thread, x []int32, out []bool) {
	for i := range t.Range(len(out)) {
		out[i] = x == nil
	}
}
