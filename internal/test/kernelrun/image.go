package kernelrun

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/gouda-gpu/gouda/internal/abi"
)

const (
	gapBytes   = 1024 // around each part of an image, and their alignment
	gapPattern = 0x5A
	printWords = 1 << 16
	launchTag  = 0x600DA_600DA
)

// An image is all the device memory of one launch, in one piece.
type image struct {
	kernel *abi.Kernel
	input  *Input
	bytes  []byte
	parts  []part // in the order of the constants below, then the input's regions
}

type part struct{ offset, size int }

const (
	statusPart = iota
	faultPart
	printPart
	firstRegionPart
)

func newImage(k *abi.Kernel, in *Input) *image {
	m := &image{kernel: k, input: in}
	m.add(0, bytesOf(new(abi.Status)))
	m.add(0, bytesOf(new(abi.Fault)))
	if k.Prints {
		m.add(0, make([]byte, 8*printWords))
	} else {
		m.add(0, nil)
	}
	for _, r := range in.regions {
		m.add(int(uintptr(r.start)%16), r.snapshot)
	}
	m.pad(gapBytes)
	return m
}

func (m *image) pad(n int) { m.bytes = append(m.bytes, bytes.Repeat([]byte{gapPattern}, n)...) }

func (m *image) add(misalignment int, data []byte) {
	m.pad(gapBytes + -len(m.bytes)&(gapBytes-1) + misalignment)
	m.parts = append(m.parts, part{len(m.bytes), len(data)})
	m.bytes = append(m.bytes, data...)
}

func (m *image) part(i int) []byte { return m.bytes[m.parts[i].offset:][:m.parts[i].size] }

// place prepares the image to lie at a device address, and returns the argument block.
func (m *image) place(base uint64) ([]byte, error) {
	address := func(i int) uint64 { return base + uint64(m.parts[i].offset) }
	copy(m.part(statusPart), bytesOf(&abi.Status{
		Fault: address(faultPart), Print: address(printPart), PrintCapacity: uint64(m.parts[printPart].size / 8),
	}))
	values := unsafe.Slice((*byte)(m.input.args.Addr().UnsafePointer()), m.input.args.Type().Size())
	// Go pads a struct that ends in an empty field, so the sizes may differ by a word.
	if extra := abi.HeaderBytes + len(values) - m.kernel.ArgBytes; extra <= -8 || extra > 8 {
		return nil, fmt.Errorf("kernel %s takes %d bytes of arguments, not %d", m.kernel.Name, m.kernel.ArgBytes-abi.HeaderBytes, len(values))
	}
	args := make([]byte, m.kernel.ArgBytes)
	copy(args, bytesOf(&abi.Header{Status: address(statusPart), Tag: launchTag}))
	copy(args[abi.HeaderBytes:], values)
	for _, v := range m.input.views {
		var start uint64
		if v.region >= 0 {
			start = address(firstRegionPart+v.region) + uint64(v.offset)
		}
		binary.LittleEndian.PutUint64(args[abi.HeaderBytes+v.at:], start)
	}
	return args, nil
}

// Arguments returns what a Planner is given for the launch: its argument block, with addresses
// that are aligned and overlap as they would on any engine, and its grid.
func (in *Input) Arguments(k *abi.Kernel) ([]byte, abi.Grid, error) {
	const anyAddress = 1 << 32
	args, err := newImage(k, in).place(anyAddress)
	return args, in.grid, err
}

// outcome reads the image after the launch.
func (m *image) outcome(variant int) (*Outcome, error) {
	end := 0
	for _, p := range append(m.parts, part{offset: len(m.bytes)}) {
		if gap := m.bytes[end:p.offset]; bytes.Count(gap, []byte{gapPattern}) != len(gap) {
			return nil, errors.New("the kernel wrote outside its arguments")
		}
		end = p.offset + p.size
	}
	o := &Outcome{Variant: variant}
	for i := range m.input.regions {
		o.memory = append(o.memory, m.part(firstRegionPart+i))
	}
	var status abi.Status
	var record abi.Fault
	copy(bytesOf(&status), m.part(statusPart))
	copy(bytesOf(&record), m.part(faultPart))
	if status.Claimed != 0 || record != (abi.Fault{}) {
		if status.Claimed == 0 || record.Ready != 1 || record.Tag != launchTag || m.kernel.SiteOf(&record) == nil {
			return nil, fmt.Errorf("the fault record is not whole: claimed %d, %+v", status.Claimed, record)
		}
		site := m.kernel.SiteOf(&record)
		o.Fault = &Fault{site.File, site.Line, m.kernel.Message(&record), m.kernel.IndexOf(&record), site.Caller}
	}
	words := make([]uint64, m.parts[printPart].size/8)
	for i := range words {
		words[i] = binary.LittleEndian.Uint64(m.part(printPart)[8*i:])
	}
	var output strings.Builder
	kernelOf := func(tag uint64) *abi.Kernel { return map[uint64]*abi.Kernel{launchTag: m.kernel}[tag] }
	if abi.ReadLines(words, kernelOf, func(line string, _ bool) { output.WriteString(line) }) {
		return nil, errors.New("printed lines were lost")
	}
	o.Output = output.String()
	return o, nil
}
