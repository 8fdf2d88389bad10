package rand

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/bindings/curand"
	"github.com/gouda-gpu/gouda/internal/bindings/handles"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/dl"
)

// An Algorithm is one of cuRAND's generators.
type Algorithm int

// The pseudorandom algorithms, for [NewCuRAND].
const (
	XORWOW        = Algorithm(curand.CURAND_RNG_PSEUDO_XORWOW)
	MRG32k3a      = Algorithm(curand.CURAND_RNG_PSEUDO_MRG32K3A)
	MTGP32        = Algorithm(curand.CURAND_RNG_PSEUDO_MTGP32)
	MT19937       = Algorithm(curand.CURAND_RNG_PSEUDO_MT19937)
	Philox4x32R10 = Algorithm(curand.CURAND_RNG_PSEUDO_PHILOX4_32_10)
)

// The quasirandom algorithms, for [NewCuRANDQuasi].
const (
	Sobol32          = Algorithm(curand.CURAND_RNG_QUASI_SOBOL32)
	ScrambledSobol32 = Algorithm(curand.CURAND_RNG_QUASI_SCRAMBLED_SOBOL32)
	Sobol64          = Algorithm(curand.CURAND_RNG_QUASI_SOBOL64)
	ScrambledSobol64 = Algorithm(curand.CURAND_RNG_QUASI_SCRAMBLED_SOBOL64)
)

const maxDimensions = 20000

// A CuRAND is a generator of NVIDIA's cuRAND library. Its numbers are cuRAND's, which
// are not those of a [Philox]. Except for XORWOW and MRG32k3a, cuRAND keeps all or part of
// the position on the host. A graph would repeat numbers from launch to launch, so recording a
// fill from any other algorithm is [errors.ErrUnsupported].
type CuRAND struct {
	resource   *device.Resource
	serial     *device.Serial
	handle     curand.Generator
	dimensions int // 0 for a pseudorandom generator
	recordable bool
}

// NewCuRAND makes a pseudorandom generator on the GPU of s, and waits until it is ready.
// On the CPU device the error is [errors.ErrUnsupported].
func NewCuRAND(s *cuda.Stream, algorithm Algorithm, seed uint64) (_ *CuRAND, err error) {
	defer note(s, &err)
	const op = "rand.NewCuRAND"
	switch algorithm {
	case XORWOW, MRG32k3a, MTGP32, MT19937, Philox4x32R10:
	default:
		return nil, device.Errorf(device.ErrInvalid, op, "%d is not a pseudorandom algorithm", algorithm)
	}
	return newCuRAND(op, s, algorithm, 0, func(g curand.Generator) error { return curand.SetPseudoRandomGeneratorSeed(g, seed) })
}

// NewCuRANDQuasi is [NewCuRAND] for quasirandom points. A fill's length must be a multiple of
// dimensions; it holds every point's first coordinate, then every second one, and so on.
func NewCuRANDQuasi(s *cuda.Stream, algorithm Algorithm, dimensions int) (_ *CuRAND, err error) {
	defer note(s, &err)
	const op = "rand.NewCuRANDQuasi"
	switch {
	case algorithm < Sobol32 || algorithm > ScrambledSobol64:
		return nil, device.Errorf(device.ErrInvalid, op, "%d is not a quasirandom algorithm", algorithm)
	case dimensions < 1 || dimensions > maxDimensions:
		return nil, device.Errorf(device.ErrInvalid, op, "%d dimensions are not from 1 to %d", dimensions, maxDimensions)
	}
	return newCuRAND(op, s, algorithm, dimensions, func(g curand.Generator) error {
		return curand.SetQuasiRandomGeneratorDimensions(g, uint32(dimensions))
	})
}

func newCuRAND(op string, s *cuda.Stream, algorithm Algorithm, dimensions int, configure func(curand.Generator) error) (*CuRAND, error) {
	stream, g := (*device.Stream)(s), &CuRAND{dimensions: dimensions}
	g.recordable = algorithm == XORWOW || algorithm == MRG32k3a
	if err := stream.Immediate(op); err != nil {
		return nil, err
	}
	if !stream.HasDriver() {
		return nil, device.Errorf(errors.ErrUnsupported, op, "cuRAND needs a GPU; NewPhilox works on every device")
	}
	if err := handles.Load(stream, op, dl.CuRAND); err != nil {
		return nil, err
	}
	err := stream.Device().Do(op, func() (err error) {
		var handle curand.Generator
		if err := curand.CreateGenerator(&handle, curand.RngType(algorithm)); err != nil {
			return fmt.Errorf("%s: %w", op, err)
		}
		destroy := func() error { return curand.DestroyGenerator(handle) }
		g.handle = handle
		if g.resource, err = stream.NewResource(device.ResourceSpec{Kind: "cuRAND generator", Release: destroy}); err != nil {
			_ = destroy() // err says more
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if g.serial, err = stream.Device().NewSerial(op, "cuRAND generator"); err != nil {
		_ = g.resource.Close(op) // err says more
		return nil, err
	}
	// Seeding allocates, which a later fill could not do while it was being recorded.
	err = g.do(op, s, nil, func() error { return cmp.Or(configure(g.handle), curand.GenerateSeeds(g.handle)) })
	if err = cmp.Or(err, stream.Wait(op)); err != nil {
		_ = g.Close() // err says more
		return nil, err
	}
	return g, nil
}

// Close frees g, once the work that uses it is done.
func (g *CuRAND) Close() error {
	if g == nil || g.resource == nil {
		return nil
	}
	const op = "rand.CuRAND.Close"
	return cmp.Or(g.serial.Close(op), g.resource.Close(op))
}

func (g *CuRAND) held() *device.Resource {
	if g == nil {
		return nil
	}
	return g.resource
}

// WithHandle calls f with the curandGenerator_t, set to s, for routines that this package
// lacks. The GPU's context is current. f must make no gouda call on s or g; borrow
// buffers' addresses around WithHandle, with [cuda.Buffer.Lend].
func (g *CuRAND) WithHandle(s *cuda.Stream, f func(handle uintptr) error) (err error) {
	defer note(s, &err)
	const op = "rand.CuRAND.WithHandle"
	if f == nil {
		return device.NilFunction(op)
	}
	if g.held() == nil {
		return noGenerator(op)
	}
	return g.do(op, s, nil, func() error { return f(uintptr(g.handle)) })
}

func (g *CuRAND) do(op string, s *cuda.Stream, dst *device.Resource, f func() error) error {
	return g.serial.Do(op, (*device.Stream)(s), func() error {
		return handles.Do((*device.Stream)(s), op, func(stream driver.Stream) error {
			if err := curand.SetStream(g.handle, stream); err != nil {
				return err
			}
			return f()
		}, g.resource, dst)
	})
}

// A routine is a cuRAND function that writes n numbers.
type routine = func(g curand.Generator, out driver.DevicePtr, n uint64) error

// mostPerCall keeps well clear of where cuRAND's indexes overflow and it writes outside the buffer.
const mostPerCall = 1 << 28

// generate fills dst by a routine that makes pseudorandom numbers in groups of one or two.
func generate[T any](op string, s *cuda.Stream, dst cuda.Buffer[T], g *CuRAND, group int, f routine) error {
	if (*device.Stream)(s).Recording() && !g.recordable {
		return device.Errorf(errors.ErrUnsupported, op,
			"a graph would repeat this cuRAND algorithm's numbers; fill outside the graph, or use NewPhilox, XORWOW or MRG32k3a")
	}
	rows := max(g.dimensions, 1) // of coordinates
	if g.dimensions > 0 {
		group = 1
	}
	if dst.Len()%rows != 0 {
		return device.Errorf(device.ErrInvalid, op, "the length %d is not a multiple of the %d dimensions", dst.Len(), rows)
	}
	points, step := dst.Len()/rows, mostPerCall/rows
	var err error
	for first := 0; first < points && err == nil; first += step {
		n := min(step, points-first)
		// cuRAND stores 16 bytes at once, and packs its rows.
		part := device.Buffer[T](dst.Slice(first, first+(rows-1)*points+n))
		if part.Len() == rows*n && n%group == 0 && part.Span().Addr()%16 == 0 {
			err = call(op, s, part, g, f)
			continue
		}
		// A call that is refused must use up no numbers.
		if err := (*device.Stream)(s).Check(op, part.Span().Resource()); err != nil {
			return err
		}
		var packed device.Buffer[T]
		if packed, err = device.MakeInternal[T](op, (*device.Stream)(s), rows*(n+n%group)); err != nil {
			return err
		}
		if err = call(op, s, packed, g, f); err == nil {
			err = spread(s, cuda.Buffer[T](part), cuda.Buffer[T](packed), rows, n, points)
		}
		err = cmp.Or(err, packed.Span().Free(op))
	}
	return err
}

func call[T any](op string, s *cuda.Stream, dst device.Buffer[T], g *CuRAND, f routine) error {
	return g.do(op, s, dst.Span().Resource(), func() error { return f(g.handle, driver.DevicePtr(dst.Span().Addr()), uint64(dst.Len())) })
}

// spread copies packed rows of n elements to rows that start a stride apart.
func spread[T any](s *cuda.Stream, dst, src cuda.Buffer[T], rows, n, stride int) (err error) {
	if n == stride {
		rows, n = 1, rows*n
	}
	for row := 0; row < rows && err == nil; row++ {
		err = cuda.Copy(s, dst.Slice(row*stride, row*stride+n), src.Slice(row*n, (row+1)*n))
	}
	return err
}

func (g *CuRAND) bits32(s *cuda.Stream, dst cuda.Buffer[uint32]) error {
	return generate("rand.Bits", s, dst, g, 1, curand.Generate)
}

func (g *CuRAND) bits64(s *cuda.Stream, dst cuda.Buffer[uint64]) error {
	if g.dimensions == 0 {
		return g.bits32(s, cuda.Buffer[uint32](device.Cast[uint32](device.Buffer[uint64](dst))))
	}
	return generate("rand.Bits", s, dst, g, 1, curand.GenerateLongLong)
}

func (g *CuRAND) uniform32(s *cuda.Stream, dst cuda.Buffer[float32]) error {
	return generate("rand.Uniform", s, dst, g, 1, curand.GenerateUniform)
}

func (g *CuRAND) uniform64(s *cuda.Stream, dst cuda.Buffer[float64]) error {
	return generate("rand.Uniform", s, dst, g, 1, curand.GenerateUniformDouble)
}

func (g *CuRAND) normal32(s *cuda.Stream, dst cuda.Buffer[float32], mean, stddev float32) error {
	return generate("rand.Normal", s, dst, g, 2, func(g curand.Generator, out driver.DevicePtr, n uint64) error {
		return curand.GenerateNormal(g, out, n, mean, stddev)
	})
}

func (g *CuRAND) normal64(s *cuda.Stream, dst cuda.Buffer[float64], mean, stddev float64) error {
	return generate("rand.Normal", s, dst, g, 2, func(g curand.Generator, out driver.DevicePtr, n uint64) error {
		return curand.GenerateNormalDouble(g, out, n, mean, stddev)
	})
}
