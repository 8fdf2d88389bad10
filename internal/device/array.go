package device

import (
	"cmp"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/texel"
	"github.com/gouda-gpu/gouda/kernel"
)

const kindArray = "CUDA array"

// An Array is a view of a CUDA array: some of its levels, and a box in the first of those.
type Array struct {
	resource *Resource
	store    *arrayStore
	format   texel.Format // of the same size as the store's

	level, levels int
	origin, size  kernel.Dim3
}

// An arrayStore is all of a CUDA array.
type arrayStore struct {
	shape    texel.Shape
	format   texel.Format
	writable bool // through a surface

	mipmap  driver.MipmappedArray // 0 if there is one level
	handles []driver.Array        // of each level, on a GPU
	faces   [][]driver.Array      // of each level, for a cube that can only be used face by face
	regions []Region              // of each level, on the CPU
}

func (st *arrayStore) view(r *Resource) Array {
	return Array{resource: r, store: st, format: st.format, levels: st.shape.Levels, size: sizeOf(st.shape)}
}

func sizeOf(shape texel.Shape) kernel.Dim3 {
	w, h, planes := shape.Size()
	return kernel.Dim3{X: w, Y: h, Z: planes}
}

func (st *arrayStore) levelShape(level int) Shape {
	size := sizeOf(st.shape.From(level))
	return dense(size.X*st.format.Bytes(), size.Y, size.Z)
}

// MakeArray allocates a zeroed array.
func MakeArray(op string, s *Stream, shape texel.Shape, format texel.Format) (Array, error) {
	if err := cmp.Or(s.Immediate(op), checkArrayShape(op, shape)); err != nil {
		return Array{}, err
	}
	shape.Levels = max(shape.Levels, 1)
	st := &arrayStore{shape: shape, format: format, writable: fitsASurface(shape)}
	bytes := 0
	for level := range shape.Levels {
		bytes += st.levelShape(level).volume()
	}
	if s.IsGPU() {
		return st.allocateOnGPU(op, s, bytes)
	}
	b, err := Make[byte](op, s, bytes)
	if err != nil {
		return Array{}, err
	}
	b.Resource().life.kind = kindArray
	for level, offset := 0, 0; level < shape.Levels; level++ {
		shape := st.levelShape(level)
		st.regions = append(st.regions, Region{b.Span().Cut(offset, shape.volume()), shape})
		offset += shape.volume()
	}
	return st.view(b.Resource()), nil
}

func (st *arrayStore) allocateOnGPU(op string, s *Stream, bytes int) (Array, error) {
	d := s.device
	if bytes > d.info.Memory {
		return Array{}, Errorf(ErrOutOfMemory, op, "out of memory: %d bytes are more than the device has, %d", bytes, d.info.Memory)
	}
	if err := d.enter(op); err != nil {
		return Array{}, err
	}
	defer d.active.leave()
	if err := d.Reclaiming(op, func() error { return d.backend.bind(st.create) }); err != nil {
		return Array{}, err
	}
	r, err := d.NewResource(ResourceSpec{Kind: kindArray, Bytes: bytes, Release: st.destroy})
	if err != nil {
		_ = d.backend.bind(st.destroy) // err says more
		return Array{}, err
	}
	a := st.view(r)
	if err := a.clear(op, s); err != nil {
		_ = r.Free(op) // err says more
		return Array{}, err
	}
	s.MarkInit(r)
	return a, nil
}

func (st *arrayStore) create() error {
	description := describeArray(st.shape, st.format)
	st.handles = make([]driver.Array, st.shape.Levels)
	if st.shape.Levels == 1 {
		return driver.Array3DCreate(&st.handles[0], description)
	}
	if err := driver.MipmappedArrayCreate(&st.mipmap, description, uint32(st.shape.Levels)); err != nil {
		return err
	}
	for level := range st.handles {
		if err := driver.MipmappedArrayGetLevel(&st.handles[level], st.mipmap, uint32(level)); err != nil {
			_ = st.destroy() // err says more
			return err
		}
	}
	return nil
}

func (st *arrayStore) destroy() error {
	if st.mipmap != 0 {
		return driver.MipmappedArrayDestroy(st.mipmap)
	}
	return driver.ArrayDestroy(st.handles[0])
}

// A ExternalArray is someone else's array.
type ExternalArray struct {
	Mipmap   driver.MipmappedArray // may be 0 if there is one level
	Levels   []driver.Array
	Faces    [][]driver.Array // of each level, if it is a cube
	Writable bool
}

// AdoptArray views an external array, which must hold the given format. Call it inside Do, and
// give the array back with Revoke.
func (d *Device) AdoptArray(op string, format texel.Format, external ExternalArray) (Array, error) {
	var description driver.CUDA_ARRAY3D_DESCRIPTOR
	if err := driver.Array3DGetDescriptor(&description, external.Levels[0]); err != nil {
		return Array{}, err
	}
	shape, found, known := describedArray(&description)
	if !known {
		return Array{}, Errorf(ErrInvalid, op, "the image's format (%#x) has no Go type", uint32(description.Format))
	}
	if found != format {
		return Array{}, Errorf(ErrInvalid, op, "the image's texels are %s, not %s", formatName(found), formatName(format))
	}
	shape.Levels = len(external.Levels)
	st := &arrayStore{shape: shape, format: format, writable: external.Writable, mipmap: external.Mipmap, handles: external.Levels, faces: external.Faces}
	r, err := d.NewResource(ResourceSpec{Kind: kindArray})
	return st.view(r), err
}

func (a Array) check(op string) error {
	if a.store == nil {
		return Errorf(ErrInvalid, op, "the Array is the zero value")
	}
	return nil
}

// Resource returns what work on the array must list as used: nil for the zero Array.
func (a Array) Resource() *Resource { return a.resource }

// Size returns the size of the box.
func (a Array) Size() kernel.Dim3 { return a.size }

// Shape returns the shape of the view.
func (a Array) Shape() texel.Shape {
	if a.store == nil {
		return texel.Shape{}
	}
	shape := a.store.shape.From(a.level)
	shape.Width, shape.Height, shape.Depth = a.size.X, min(shape.Height, a.size.Y), min(shape.Depth, a.size.Z)
	shape.Layers, shape.Levels = min(shape.Layers, a.size.Z/shape.PlanesPerLayer()), a.levels
	return shape
}

// isWhole reports whether the box is all of its level.
func (a Array) isWhole() bool { return a.size == sizeOf(a.store.shape.From(a.level)) }

// isLayers reports whether the box is all of its level, or of some of its layers.
func (a Array) isLayers() bool {
	shape := a.store.shape.From(a.level)
	all, planes := sizeOf(shape), shape.PlanesPerLayer()
	return a.size == all ||
		shape.Layers > 0 && a.size.X == all.X && a.size.Y == all.Y && a.origin.Z%planes == 0 && a.size.Z%planes == 0
}

// Levels returns the view of levels lo to hi.
func (a Array) Levels(op string, lo, hi int) (Array, error) {
	if err := a.check(op); err != nil {
		return Array{}, err
	}
	if lo < 0 || hi <= lo || hi > a.levels {
		return Array{}, Errorf(ErrInvalid, op, "the array has %d levels, so there are none from %d up to %d", a.levels, lo, hi)
	}
	if lo > 0 { // so a is whole layers
		a.size = sizeOf(a.Shape().From(lo))
	}
	a.level, a.levels = a.level+lo, hi-lo
	return a, nil
}

// Region returns the view of a part of the box. Unless that is whole layers, it has one level.
func (a Array) Region(op string, origin, size kernel.Dim3) (Array, error) {
	size, err := boxSize(op, size)
	if err = cmp.Or(a.check(op), err); err != nil {
		return Array{}, err
	}
	if min(origin.X, origin.Y, origin.Z) < 0 || size.X > a.size.X-origin.X || size.Y > a.size.Y-origin.Y || size.Z > a.size.Z-origin.Z {
		return Array{}, Errorf(ErrInvalid, op, "a region of size %v at %v is not inside size %v", size, origin, a.size)
	}
	a.origin, a.size = kernel.Dim3{X: a.origin.X + origin.X, Y: a.origin.Y + origin.Y, Z: a.origin.Z + origin.Z}, size
	if !a.isLayers() {
		a.levels = 1
	}
	return a, nil
}

// As returns the view of the same bytes as texels of another format.
func (a Array) As(op string, format texel.Format) (Array, error) {
	if err := a.check(op); err != nil {
		return Array{}, err
	}
	if format.Bytes() != a.format.Bytes() {
		return Array{}, Errorf(ErrInvalid, op, "%s and %s differ in size", formatName(a.format), formatName(format))
	}
	a.format = format
	return a, nil
}

// forKernels returns the array that a texture or surface is made over. The driver accepts an external
// cube whole, but kernels then reach none of its texels, so that is one face, as a 2-D array.
func (a Array) forKernels(op string) (Array, error) {
	if err := a.check(op); err != nil || a.store.faces == nil {
		return a, err
	}
	side := a.store.shape.From(a.level).Width
	if a.size != (kernel.Dim3{X: side, Y: side, Z: 1}) {
		return a, Errorf(ErrInvalid, op, "a kernel uses an OpenGL cube map one face at a time: take a Region of one face, which is a 2-D array")
	}
	face := &arrayStore{
		shape: texel.Shape{Width: side, Height: side, Levels: 1}, format: a.store.format, writable: a.store.writable,
		handles: []driver.Array{a.store.faces[a.level][a.origin.Z]},
	}
	return face.view(a.resource).As(op, a.format)
}

// Handles returns the driver's array for the view's first level, and its mipmap if it has one.
func (a Array) Handles() (driver.Array, driver.MipmappedArray) {
	if a.store == nil || a.store.handles == nil || a.resource.Check("") != nil {
		return 0, 0
	}
	return a.store.handles[a.level], a.store.mipmap
}

// Free frees the whole array.
func (a Array) Free(op string) error {
	if a.store == nil {
		return nil
	}
	return a.resource.Free(op)
}

// region returns the box, on the CPU.
func (a Array) region() Region {
	whole := a.store.regions[a.level]
	shape := whole.Shape
	shape.Width, shape.Rows, shape.Layers = a.size.X*a.format.Bytes(), a.size.Y, a.size.Z
	if shape.Width == 0 {
		return Region{whole.Cut(0, 0), shape}
	}
	return Region{whole.Cut(a.origin.Z*shape.LayerPitch+a.origin.Y*shape.RowPitch+a.origin.X*a.format.Bytes(), shape.extent()), shape}
}
