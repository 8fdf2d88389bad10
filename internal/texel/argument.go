package texel

// Texture is a texture as a kernel gets it. Its layout is part of compiled kernels.
type Texture struct {
	Handle               uint64   // on the GPU
	Sampler              *Sampler // on the CPU
	Geometry             Geometry
	Width, Height, Depth int32 // each at least 1
	LastLayer            uint32
	Level                float32
}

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
