//go:build linux && !nogpu

package gl_test

import (
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/gl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
)

const (
	eglPlatformDevice = 0x313f
	eglOpenGL         = 0x30a2
	arrayBuffer       = 0x8892
	dynamicDraw       = 0x88e8
	rgba              = 0x1908
	rgba8             = 0x8058
	unsignedByte      = 0x1401
)

// egl is an OpenGL context on the first GPU, with no window.
type egl struct {
	lookUp           func(name string) uintptr
	display, context uintptr
}

//go:uintptrescapes
func (e *egl) call(name string, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(e.lookUp(name), args...)
	return result
}

func headless(t *testing.T) (*cuda.Device, *egl) {
	dev := devtest.RealGPU(t)
	library, err := purego.Dlopen("libEGL.so.1", purego.RTLD_NOW)
	if err != nil {
		t.Skip(err)
	}
	runtime.LockOSThread()
	e := new(egl)
	purego.RegisterLibFunc(&e.lookUp, library, "eglGetProcAddress")
	var device uintptr
	var found int32
	e.call("eglQueryDevicesEXT", 1, uintptr(unsafe.Pointer(&device)), uintptr(unsafe.Pointer(&found)))
	if found == 0 {
		t.Skip("EGL has no device")
	}
	e.display = e.call("eglGetPlatformDisplayEXT", eglPlatformDevice, device, 0)
	e.call("eglInitialize", e.display, 0, 0)
	e.call("eglBindAPI", eglOpenGL)
	if e.context = e.call("eglCreateContext", e.display, 0, 0, 0); e.context == 0 {
		t.Fatalf("no context: EGL error %#x", e.call("eglGetError"))
	}
	e.setCurrent(true)
	t.Cleanup(func() {
		check(t, dev.Close())
		e.setCurrent(false)
		e.call("eglDestroyContext", e.display, e.context)
		runtime.UnlockOSThread()
	})
	return dev, e
}

func (e *egl) setCurrent(current bool) {
	e.call("eglMakeCurrent", e.display, 0, 0, map[bool]uintptr{true: e.context}[current])
}

// generate makes an object of a kind, such as "Texture", and binds it.
func (e *egl) generate(kind string, target uintptr) (name uint32) {
	e.call("glGen"+kind+"s", 1, uintptr(unsafe.Pointer(&name)))
	e.call("glBind"+kind, target, uintptr(name))
	return name
}

func (e *egl) newBuffer(contents []byte) (uint32, func() []byte) {
	name := e.generate("Buffer", arrayBuffer)
	e.call("glBufferData", arrayBuffer, uintptr(len(contents)), uintptr(unsafe.Pointer(&contents[0])), dynamicDraw)
	return name, func() []byte {
		got := make([]byte, len(contents))
		e.call("glGetBufferSubData", arrayBuffer, 0, uintptr(len(got)), uintptr(unsafe.Pointer(&got[0])))
		return got
	}
}

func (e *egl) newTexture(width int, contents []byte) (uint32, func() []byte) {
	name, w, h := e.generate("Texture", texture2D), uintptr(width), uintptr(len(contents)/4/width)
	e.call("glTexStorage2D", texture2D, 1, rgba8, w, h)
	e.call("glTexSubImage2D", texture2D, 0, 0, 0, w, h, rgba, unsignedByte, uintptr(unsafe.Pointer(&contents[0])))
	return name, func() []byte {
		got := make([]byte, len(contents))
		e.call("glGetTexImage", texture2D, 0, rgba, unsignedByte, uintptr(unsafe.Pointer(&got[0])))
		return got
	}
}

const (
	cubeMap      = 0x8513
	firstFace    = 0x8515
	array2D      = 0x8c1a
	texture3D    = 0x806f
	rectangle    = 0x84f5
	renderbuffer = 0x8d41
)

func (e *egl) newImage(target uintptr, shape cuda.ArrayShape) (name uint32) {
	switch w, h, depth := uintptr(shape.Width), uintptr(shape.Height), uintptr(shape.Depth+shape.Layers); {
	case target == renderbuffer:
		name = e.generate("Renderbuffer", target)
		e.call("glRenderbufferStorage", target, rgba8, w, h)
	case depth > 0:
		name = e.generate("Texture", target)
		e.call("glTexStorage3D", target, uintptr(shape.Levels), rgba8, w, h, depth)
	default:
		name = e.generate("Texture", target)
		e.call("glTexStorage2D", target, uintptr(shape.Levels), rgba8, w, h)
	}
	return name
}

// readLevel reads n texels of the bound texture.
func (e *egl) readLevel(target uintptr, level, n int) [][4]uint8 {
	texels, parts := make([][4]uint8, n), 1
	if target == cubeMap {
		target, parts = firstFace, 6
	}
	for i := range parts {
		e.call("glGetTexImage", target+uintptr(i), uintptr(level), rgba, unsignedByte, uintptr(unsafe.Pointer(&texels[i*n/parts])))
	}
	return texels
}

func TestEachTargetMapsWithItsShape(t *testing.T) {
	dev, e := headless(t)
	s := dev.Stream()
	for target, shape := range map[uintptr]cuda.ArrayShape{
		texture2D:    {Width: 16, Height: 8, Levels: 3},
		rectangle:    {Width: 5, Height: 3, Levels: 1},
		cubeMap:      {Width: 8, Height: 8, Cube: true, Levels: 2},
		array2D:      {Width: 8, Height: 4, Layers: 5, Levels: 2},
		texture3D:    {Width: 8, Height: 4, Depth: 6, Levels: 2},
		renderbuffer: {Width: 9, Height: 4, Levels: 1},
	} {
		image, err := gl.RegisterImage[[4]uint8](dev, uint32(target), e.newImage(target, shape), shape.Levels)
		check(t, err)
		var want [][4]uint8
		check(t, image.Map(s, gl.ReadWrite, func(a cuda.Array[[4]uint8]) error {
			if a.Shape() != shape {
				t.Errorf("target %#x: got %+v, want %+v", target, a.Shape(), shape)
			}
			last, err := a.Levels(shape.Levels-1, shape.Levels)
			check(t, err)
			for i := range last.Size().X * last.Size().Y * last.Size().Z {
				want = append(want, [4]uint8{uint8(i), 1, 2, 3})
			}
			check(t, last.CopyFrom(s, want))
			if shape.Cube {
				tripleLastFace(t, s, last, want[len(want)*5/6:])
			}
			if shape.Layers > 0 {
				surface, err := cuda.NewSurface(last, cuda.BoundaryFault)
				check(t, err)
				want[len(want)-1] = [4]uint8{9, 9, 9, 9}
				return launchMarkLastTexel(s, cuda.Over(1), surface)
			}
			return nil
		}))
		check(t, image.Close())
		if target == renderbuffer {
			continue
		}
		if got := e.readLevel(target, shape.Levels-1, len(want)); !slices.Equal(got, want) {
			t.Errorf("target %#x: OpenGL reads %v", target, got)
		}
	}
}

// tripleLastFace checks that kernels reach one face of a cube, whose texels it updates too.
func tripleLastFace(t *testing.T, s *cuda.Stream, cube cuda.Array[[4]uint8], texels [][4]uint8) {
	_, err := cuda.NewTexture[[4]uint32](cube, cuda.Sampling{})
	refused(t, err, cuda.ErrInvalid, "one face at a time")
	side := cube.Size().X
	face, err := cube.Region(cuda.Dim3{Z: 5}, cuda.Dim3{X: side, Y: side})
	check(t, err)
	texture, err := cuda.NewTexture[[4]uint32](face, cuda.Sampling{})
	check(t, err)
	red, err := cuda.Make[uint32](s, 1)
	check(t, err)
	check(t, launchFirstRed(s, cuda.Over(1), red, texture))
	if got, err := red.Get(s, 0); err != nil || got != uint32(texels[0][0]) {
		t.Errorf("sampled %d, %v; want %d", got, err, texels[0][0])
	}
	surface, err := cuda.NewSurface(face, cuda.BoundaryFault)
	check(t, err)
	check(t, launchTripleImage(s, cuda.Over2D(side, side), surface))
	for i, p := range texels {
		texels[i] = [4]uint8{3 * p[0], 3 * p[1], 3 * p[2], 3 * p[3]}
	}
}
