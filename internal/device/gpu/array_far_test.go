package gpu

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/gouda-gpu/gouda/internal/abi"
	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/ptxsim"
	"github.com/gouda-gpu/gouda/internal/texel"
)

func TestWhichLevelsAreFar(t *testing.T) {
	// These are the first levels that the driver missed on an H200.
	format := texel.Format{Kind: texel.Float, Bits: 32, Channels: 4}
	for shape, first := range map[texel.Shape]int{
		{Width: 16384, Height: 16384}: 1, {Width: 16384, Height: 15000}: 2, {Width: 16384, Height: 12800}: 3,
		{Width: 16500, Height: 12300}: 3, {Width: 16384, Height: 12000}: 4, {Width: 8192, Height: 8192, Layers: 5}: 4,
	} {
		for level := range 4 {
			if got := device.IsFar(shape, format, level); got != (level >= first) {
				t.Errorf("level %d of %+v is far: %v", level, shape, got)
			}
		}
	}
}

// oneSurface is all that a copy can reach: an image, and memory at address 4096.
type oneSurface struct {
	image    texel.Image
	geometry texel.Geometry
	memory   []byte
}

func (s *oneSurface) Resolve(uint64) (uint64, []byte, bool)         { return 4096, s.memory, true }
func (s *oneSurface) Texture(uint64) *texel.Sampler                 { return nil }
func (s *oneSurface) Surface(uint64) (*texel.Image, texel.Geometry) { return &s.image, s.geometry }

func TestSurfaceCopiesMoveEachSizeOfTexel(t *testing.T) {
	const rowPitch, layerPitch = 51, 111
	for geometry, planes := range map[texel.Geometry]int{texel.Rectangle: 1, texel.Volume: 3, texel.Rectangles: 3} {
		for _, size := range []int{1, 2, 4, 8, 16} {
			image := texel.Image{Data: make([]byte, 20*planes*size), Width: 5, Height: 4, Planes: planes, TexelBytes: size, RowBytes: 5 * size, PlaneBytes: 20 * size}
			s, z0 := &oneSurface{image, geometry, make([]byte, 300)}, planes/2
			run := func(way device.Direction) {
				m, err := ptxsim.Parse(surfaceCopy{geometry, size, way}.kernel().PTX(abi.SM70))
				if err != nil {
					t.Fatal(err)
				}
				// 3×2 texels from (1, 2, z0) on, and memory from its second byte.
				args, _ := binary.Append(nil, binary.LittleEndian, []uint64{0, 0, 1, 4097, rowPitch, layerPitch, uint64(6 * (planes - z0)), 3 | 2<<32, 1 | 2<<32, uint64(z0)})
				if err := m.Run(ptxsim.Launch{Entry: "gouda_copy", Grid: [3]int{2, 1, 1}, Block: [3]int{8, 1, 1}, Params: args, Memory: s, Images: s}); err != nil {
					t.Fatal(err)
				}
			}
			for i := range s.memory {
				s.memory[i] = byte(i%250 + 1)
			}
			source, wantImage, wantMemory := bytes.Clone(s.memory), image, make([]byte, len(s.memory))
			wantImage.Data = bytes.Clone(image.Data)
			for row := range 2 * (planes - z0) {
				at := 1 + row%2*rowPitch + row/2*layerPitch
				copy(wantImage.From(1, 2+row%2, z0+row/2), source[at:][:3*size])
				copy(wantMemory[at:], source[at:][:3*size])
			}
			run(device.ToArray)
			clear(s.memory)
			run(device.FromArray)
			if !bytes.Equal(image.Data, wantImage.Data) || !bytes.Equal(s.memory, wantMemory) {
				t.Errorf("geometry %d, %d bytes: the image is %v and the memory %v", geometry, size, image.Data, s.memory)
			}
		}
	}
}
