package array

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/gouda-gpu/gouda/cuda"
)

// A summation sums x, or the products of x and y.
//
// It has a method for each size of element. The size is a constant in each instance of sum and dot, so
// a program links only the kernels that it can reach. The methods are not inlined, or else each package
// that calls Sum would compile the launchers of every type.
type summation struct {
	w         *workspace
	dst, x, y untyped
	axis      int
}

func sum[T Number](w *workspace, dst, x untyped, axis int) error {
	if err := checkReduction(w, dst, axis, x); err != nil {
		return err
	}
	job := summation{w, dst, x, x, axis}
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		return job.sum1()
	case 2:
		return job.sum2()
	case 4:
		return job.sum4()
	case 8:
		return job.sum8()
	}
	return job.sum16()
}

func dot[T Number](w *workspace, dst, x, y untyped, axis int) error {
	if !slices.Equal(x.layout.dims(), y.layout.dims()) {
		return invalid(w.op, "x has shape %s, but y has shape %s", x.shapeText(), y.shapeText())
	}
	if err := checkReduction(w, dst, axis, x, y); err != nil {
		return err
	}
	job := summation{w, dst, x, y, axis}
	switch unsafe.Sizeof(*new(T)) {
	case 1:
		return job.dot1()
	case 2:
		return job.dot2()
	case 4:
		return job.dot4()
	case 8:
		return job.dot8()
	}
	return job.dot16()
}

//go:noinline
func (job *summation) sum1() error { return sumAs[uint8](job) }

//go:noinline
func (job *summation) sum2() error {
	if formatOf(job.x.element).isHalf() {
		return job.halves(false)
	}
	return sumAs[uint16](job)
}

//go:noinline
func (job *summation) sum4() error {
	if formatOf(job.x.element).class == float {
		return sumAs[float32](job)
	}
	return sumAs[uint32](job)
}

//go:noinline
func (job *summation) sum8() error {
	switch f := formatOf(job.x.element); {
	case f.parts == 2:
		return sumAs[complex64](job)
	case f.class == float:
		return sumAs[float64](job)
	}
	return sumAs[uint64](job)
}

//go:noinline
func (job *summation) sum16() error { return sumAs[complex128](job) }

//go:noinline
func (job *summation) dot1() error { return dotAs[uint8](job) }

//go:noinline
func (job *summation) dot2() error {
	if formatOf(job.x.element).isHalf() {
		return job.halves(true)
	}
	return dotAs[uint16](job)
}

//go:noinline
func (job *summation) dot4() error {
	if formatOf(job.x.element).class == float {
		return dotAs[float32](job)
	}
	return dotAs[uint32](job)
}

//go:noinline
func (job *summation) dot8() error {
	switch f := formatOf(job.x.element); {
	case f.parts == 2:
		return dotAs[complex64](job)
	case f.class == float:
		return dotAs[float64](job)
	}
	return dotAs[uint64](job)
}

//go:noinline
func (job *summation) dot16() error { return dotAs[complex128](job) }

func sumAs[A addend](job *summation) error {
	return addUp(job, &job.dst, func(p sweep, dst cuda.Buffer[A]) error {
		return launchSumChunks(job.w.stream, p.grid(), dst, elementsIn[A](job.x.span), p)
	})
}

func dotAs[A addend](job *summation) error {
	return addUp(job, &job.dst, func(p sweep, dst cuda.Buffer[A]) error {
		return launchDotChunks(job.w.stream, p.grid(), dst, elementsIn[A](job.x.span), elementsIn[A](job.y.span), p)
	})
}

// addUp leaves in dst the sums of what first makes of the sources.
func addUp[A addend](job *summation, dst *untyped, first func(p sweep, dst cuda.Buffer[A]) error) error {
	r := reducer[A]{first: first, again: launchSumChunks[A]}
	return r.run(job.w, elementsIn[A](dst.span), dst.layout, job.x.layout, job.y.layout, job.axis)
}

func (job *summation) halves(products bool) error {
	x, y, isBrain := elementsIn[uint16](job.x.span), elementsIn[uint16](job.y.span), formatOf(job.x.element).class == brain
	wide, err := job.w.temporary(reflect.TypeFor[float32](), job.dst.layout.dims()...)
	if err == nil {
		err = addUp(job, &wide, func(p sweep, dst cuda.Buffer[float32]) error {
			return launchSumHalfChunks(job.w.stream, p.grid(), dst, x, y, p, isBrain, products)
		})
	}
	if err != nil || wide.layout.size() == 0 {
		return err
	}
	return convertNumbers(job.w.stream, job.dst, wide)
}
