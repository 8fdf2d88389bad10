package gl

import (
	"fmt"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/kernel"
)

// An Image is an OpenGL texture or renderbuffer whose texels are of type T: [4]uint8 for GL_RGBA8,
// float32 for GL_R32F, and so on. No format of three channels, depth or stencil has such a type.
type Image[T kernel.Texel] struct{ object registration }

// RegisterImage makes the texture or renderbuffer of that name available to a device. It must have
// its storage already, and keep it until Close. The target is GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE,
// GL_TEXTURE_CUBE_MAP, GL_TEXTURE_3D, GL_TEXTURE_2D_ARRAY or GL_RENDERBUFFER.
func RegisterImage[T kernel.Texel](dev *cuda.Device, target, name uint32) (*Image[T], error) {
	m := new(Image[T])
	what := fmt.Sprintf("image %d, which must exist with target %#x and have storage", name, target)
	err := m.object.register("gl.RegisterImage", dev, what, func(h *driver.GraphicsResource) error {
		return driver.GraphicsGLRegisterImage(h, name, target, uint32(driver.CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST))
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Map lends f the image with all its layers and levels, as [Buffer.Map] lends a buffer. Textures
// and surfaces over it last only until f returns. If T does not match the image's format, the error
// names the type that does.
func (m *Image[T]) Map(s *cuda.Stream, access Access, f func(cuda.Array[T]) error) error {
	const op = "gl.Image.Map"
	format, err := device.FormatOf[T](op)
	if err != nil {
		return err
	}
	var mapped device.Array
	adopt := func() (*device.Resource, error) {
		mipmap, levels, err := mappedLevels(m.object.handle)
		if err != nil {
			return nil, err
		}
		mapped, err = m.object.resource.Device().AdoptArray(op, format, mipmap, levels, access != ReadOnly)
		return mapped.Resource(), err
	}
	return m.object.use(op, s, access, adopt, func() error { return f(cuda.Array[T](mapped)) })
}

// mappedLevels returns the image's levels, and their mipmap if it has one. No call counts
// them, and the mipmap itself claims levels that OpenGL never allocated.
func mappedLevels(h driver.GraphicsResource) (mipmap driver.MipmappedArray, levels []driver.Array, err error) {
	const maxLevels = 32
	var level driver.Array
	if driver.GraphicsResourceGetMappedMipmappedArray(&mipmap, h) == nil {
		for n := uint32(0); n < maxLevels; n++ {
			if driver.GraphicsSubResourceGetMappedArray(&level, h, 0, n) != nil || driver.MipmappedArrayGetLevel(&level, mipmap, n) != nil {
				break
			}
			levels = append(levels, level)
		}
	}
	if len(levels) > 0 {
		return mipmap, levels, nil
	}
	err = driver.GraphicsSubResourceGetMappedArray(&level, h, 0, 0)
	return 0, []driver.Array{level}, err
}

// Handle returns the driver's graphics resource, or 0 after Close.
func (m *Image[T]) Handle() driver.GraphicsResource { return m.object.rawHandle() }

// Close undoes RegisterImage. Call it with the context current, before deleting the image
// or closing the device.
func (m *Image[T]) Close() error { return m.object.close("gl.Image.Close") }
