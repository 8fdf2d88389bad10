package texel

// Texture is a texture as a kernel gets it. Its layout is part of compiled kernels.
type Texture struct {
	Handle               uint64   // on the GPU
	Sampler              *Sampler // on the CPU
	Geometry             Geometry
	Scaling              Scaling
	Width, Height, Depth int32 // each at least 1
	LastLayer            uint32
	Level                float32
}

// Scaling says whether the kernel must normalize coordinates that count texels, and for which filter.
// A GPU's texture over a mipmap takes no others.
type Scaling uint16

// The scalings.
const (
	Unscaled Scaling = iota
	ScaleNearest
	ScaleLinear
)

// Surface is a surface as a kernel gets it. Its layout is part of compiled kernels.
type Surface struct {
	Handle                uint64 // on the GPU
	Image                 *Image // on the CPU
	Geometry              Geometry
	Width, Height, Planes uint32
	Boundary              Boundary
}

// Boundary says what an access outside a surface does.
type Boundary uint32

// The boundary modes, as package cuda describes them.
const (
	BoundaryFault Boundary = iota
	BoundaryClamp
	BoundaryZero
)
