package intrinsic

// Each of these returns the bits of a texel's four channels. The instruction's
// u32 converts nothing: the texture decides whether they are floats.

// Sample1D samples a row.
//
//gouda:ptx read tex.level.1d.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$5}], $9;
func Sample1D(texture uint64, x, y, z float32, layer uint32, level float32) (r, g, b, a uint32) {
	panic(gpuOnly)
}

// Sample2D samples a rectangle.
//
//gouda:ptx read tex.level.2d.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}], $9;
func Sample2D(texture uint64, x, y, z float32, layer uint32, level float32) (r, g, b, a uint32) {
	panic(gpuOnly)
}

// Sample3D samples a volume.
//
//gouda:ptx read tex.level.3d.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$5, $6, $7, $7}], $9;
func Sample3D(texture uint64, x, y, z float32, layer uint32, level float32) (r, g, b, a uint32) {
	panic(gpuOnly)
}

// SampleCube samples a cube's faces.
//
//gouda:ptx read tex.level.cube.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$5, $6, $7, $7}], $9;
func SampleCube(texture uint64, x, y, z float32, layer uint32, level float32) (r, g, b, a uint32) {
	panic(gpuOnly)
}

// Sample1DLayer samples one of several rows.
//
//gouda:ptx read tex.level.a1d.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$8, $5}], $9;
func Sample1DLayer(texture uint64, x, y, z float32, layer uint32, level float32) (r, g, b, a uint32) {
	panic(gpuOnly)
}

// Sample2DLayer samples one of several rectangles.
//
//gouda:ptx read tex.level.a2d.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$8, $5, $6, $6}], $9;
func Sample2DLayer(texture uint64, x, y, z float32, layer uint32, level float32) (r, g, b, a uint32) {
	panic(gpuOnly)
}

// SampleCubeLayer samples one of several cubes.
//
//gouda:ptx read tex.level.acube.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$8, $5, $6, $7}], $9;
func SampleCubeLayer(texture uint64, x, y, z float32, layer uint32, level float32) (r, g, b, a uint32) {
	panic(gpuOnly)
}

// Fetch reads element i of a texture over linear memory.
//
//gouda:ptx read tex.1d.v4.u32.s32 {$0, $1, $2, $3}, [$4, {$5}];
func Fetch(texture uint64, i int32) (r, g, b, a uint32) { panic(gpuOnly) }
