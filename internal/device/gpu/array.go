package gpu

import (
	"cmp"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/texel"
)

// An array is the driver's handles of a CUDA array.
type array struct {
	mipmap   driver.MipmappedArray // 0 if there is one level
	levels   []driver.Array
	faces    [][]driver.Array          // of each level, for a cube that can only be used face by face
	surfaces map[int]driver.SurfObject // of the levels that are far
}

func arrayOf(a device.Array) *array { return a.Store().Storage.(*array) }

func (g *backend) NewArray(_ string, shape texel.Shape, format texel.Format) (device.ArrayStorage, bool, error) {
	a, description := &array{levels: make([]driver.Array, shape.Levels), surfaces: map[int]driver.SurfObject{}}, describeArray(shape, format)
	if shape.Levels == 1 {
		return a, false, driver.Array3DCreate(&a.levels[0], description)
	}
	if err := driver.MipmappedArrayCreate(&a.mipmap, description, uint32(shape.Levels)); err != nil {
		return nil, false, err
	}
	for level := range a.levels {
		err := driver.MipmappedArrayGetLevel(&a.levels[level], a.mipmap, uint32(level))
		if err == nil && device.IsFar(shape, format, level) {
			a.surfaces[level], err = newSurface(a.levels[level])
		}
		if err != nil {
			_ = a.Free() // err says more
			return nil, false, err
		}
	}
	return a, false, nil
}

func (a *array) Face(level, face int) (device.ArrayStorage, bool) {
	if a.faces == nil {
		return nil, false
	}
	return &array{levels: a.faces[level][face:][:1]}, true
}

func (a *array) Free() error {
	if a.mipmap == 0 {
		return driver.ArrayDestroy(a.levels[0])
	}
	var err error
	for _, surface := range a.surfaces {
		if surface != 0 {
			err = cmp.Or(err, driver.SurfObjectDestroy(surface))
		}
	}
	return cmp.Or(err, driver.MipmappedArrayDestroy(a.mipmap))
}

// An ExternalArray is someone else's array.
type ExternalArray struct {
	Mipmap   driver.MipmappedArray // may be 0 if there is one level
	Levels   []driver.Array
	Faces    [][]driver.Array // of each level, if it is a cube
	Writable bool
}

// Adopt is [device.Device.AdoptArray] for an array of the driver's.
func (e ExternalArray) Adopt(op string, d *device.Device, format texel.Format) (device.Array, error) {
	var description driver.CUDA_ARRAY3D_DESCRIPTOR
	if err := driver.Array3DGetDescriptor(&description, e.Levels[0]); err != nil {
		return device.Array{}, err
	}
	shape, found, known := describedArray(&description)
	if !known {
		return device.Array{}, device.Errorf(device.ErrInvalid, op, "the image's format (%#x) has no Go type", uint32(description.Format))
	}
	if shape.Levels = len(e.Levels); device.IsFar(shape, found, shape.Levels-1) {
		return device.Array{}, device.Errorf(device.ErrInvalid, op, "a level that starts 4 GiB into the image cannot be mapped")
	}
	storage := &array{mipmap: e.Mipmap, levels: e.Levels, faces: e.Faces}
	return d.AdoptArray(op, format, &device.ArrayStore{Shape: shape, Format: found, Writable: e.Writable, Storage: storage})
}

// ArrayHandles returns the driver's array for the view's first level, and its mipmap if it has one.
// Both are 0 on the CPU and after Free.
func ArrayHandles(a device.Array) (driver.Array, driver.MipmappedArray) {
	if a.Store() == nil || a.Resource().Check("") != nil {
		return 0, 0
	}
	if handles, ok := a.Store().Storage.(*array); ok {
		return handles.levels[a.Level()], handles.mipmap
	}
	return 0, 0
}

func arrayEnd(a device.Array) copyEnd {
	handles, origin := arrayOf(a), a.Origin()
	handle := handles.levels[a.Level()]
	if handles.faces != nil {
		handle, origin.Z = handles.faces[a.Level()][origin.Z], 0
	}
	return copyEnd{kind: driver.CU_MEMORYTYPE_ARRAY, array: handle, x: uint64(origin.X * a.Format().Bytes()), y: uint64(origin.Y), z: uint64(origin.Z)}
}

func (q *queue) CopyArrayRegion(a device.Array, way device.Direction, r device.Region) error {
	if a.IsFar() {
		return q.copyFar(a, way, r)
	}
	// The driver takes only some pitches, so the rest go by layers or by rows.
	rows, layers := r.Rows, r.Layers
	if r.RowPitch > maxPitch {
		rows, layers = 1, 1
	} else if r.LayerPitch%r.RowPitch != 0 || arrayOf(a).faces != nil {
		layers = 1
	}
	return q.gpu.Bind(func() (err error) {
		for z := 0; z < r.Layers && err == nil; z += layers {
			for y := 0; y < r.Rows && err == nil; y += rows {
				b := device.Block{Row: y, Rows: rows, Layer: z, Layers: layers}
				part := r.Part(b)
				if rows*layers == 1 {
					part = part.Line()
				}
				dst, src := arrayEnd(a.Part(b)), regionEnd(part)
				if way == device.FromArray {
					dst, src = src, dst
				}
				err = q.copyEnds(dst, src, part.Shape)
			}
		}
		return err
	})
}

func (q *queue) CopyArray(dst, src device.Array) error {
	size := dst.Size()
	b := device.Block{Rows: size.Y, Layers: size.Z}
	if arrayOf(dst).faces != nil || arrayOf(src).faces != nil {
		b.Layers = 1
	}
	return q.gpu.Bind(func() (err error) {
		for ; b.Layer < size.Z && err == nil; b.Layer += b.Layers {
			err = q.copyEnds(arrayEnd(dst.Part(b)), arrayEnd(src.Part(b)), dst.Part(b).Bytes())
		}
		return err
	})
}
