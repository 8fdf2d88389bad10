package dl

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
)

// The trampoline builds an image on the thread's stack, loads the argument
// registers from it, and calls. These are the offsets of its parts.
const (
	imageStack  = 0   // arguments passed on the stack
	imageInts   = 256 // 8 integer registers
	imageFloats = 320 // 8 floating-point registers
	imageCopies = 384 // structs passed by reference to a copy
	imageSize   = 640

	word = 8
)

// A plan says how to call one function.
type plan struct {
	function uintptr
	moves    []move
}

// A move fills the word at offset to in the image. If from is not negative,
// the word comes from that offset in the argument block; otherwise it is the
// address of offset -from in the image.
type move struct{ from, to int32 }

// A convention is a platform's way to pass arguments.
type convention int

const (
	sysV  convention = iota // Linux on amd64
	win64                   // Windows on amd64
	aapcs                   // Linux and Windows on arm64
)

var hostConvention = func() convention {
	switch {
	case runtime.GOARCH == "arm64":
		return aapcs
	case runtime.GOOS == "windows":
		return win64
	}
	return sysV
}()

// newPlan lays out params, as Proc describes them, or panics.
func newPlan(c convention, function uintptr, params string) *plan {
	l := layout{convention: c}
	for param := range strings.FieldsSeq(params) {
		switch param {
		case "i", "f":
			l.moves = append(l.moves, move{l.read(), l.place(param == "f")})
		default:
			size, err := strconv.Atoi(param)
			if err != nil || size <= 2*word || size%word != 0 {
				panic(fmt.Sprintf("dl: cannot pass a parameter described as %q", param))
			}
			l.addStruct(int32(size))
		}
	}
	if l.stack*word > imageInts-imageStack || l.copied > imageSize-imageCopies {
		panic(fmt.Sprintf("dl: parameters %q do not fit the trampoline", params))
	}
	return &plan{function, l.moves}
}

// A layout counts what the parameters so far have used up.
type layout struct {
	convention          convention
	moves               []move
	ints, floats, stack int32 // words
	consumed, copied    int32 // bytes
}

// read returns the offset of the argument block's next word.
func (l *layout) read() int32 {
	l.consumed += word
	return l.consumed - word
}

// place returns the offset in the image of the next scalar parameter.
func (l *layout) place(float bool) int32 {
	if l.convention == win64 {
		// Every parameter has a stack slot, but the first four travel in the
		// register of their position. The image has System V's register order.
		position := l.stack
		slot := next(&l.stack, imageStack)
		switch {
		case position >= 4:
			return slot
		case float:
			return imageFloats + position*word
		}
		return imageInts + [...]int32{3, 2, 4, 5}[position]*word // CX, DX, R8, R9
	}
	switch {
	case float && l.floats < 8:
		return next(&l.floats, imageFloats)
	case !float && (l.ints < 6 || l.ints < 8 && l.convention == aapcs):
		return next(&l.ints, imageInts)
	}
	return next(&l.stack, imageStack)
}

func next(count *int32, base int32) int32 {
	*count++
	return base + (*count-1)*word
}

// addStruct passes a struct too large for registers: on the stack under
// System V, and otherwise as the address of a copy aligned to 16 bytes.
func (l *layout) addStruct(size int32) {
	if l.convention == sysV {
		for range size / word {
			l.moves = append(l.moves, move{l.read(), next(&l.stack, imageStack)})
		}
		return
	}
	start := imageCopies + l.copied
	for i := range size / word {
		l.moves = append(l.moves, move{l.read(), start + i*word})
	}
	l.copied += (size + 15) &^ 15
	l.moves = append(l.moves, move{-start, l.place(false)})
}
