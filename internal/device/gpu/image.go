package gpu

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"sync"

	"github.com/gouda-gpu/gouda/internal/device"
	"github.com/gouda-gpu/gouda/internal/device/signature"
)

const fatbinMagic = "\x50\xed\x55\xba"

// signatures gives the parameters of a module's kernels, as far as there is PTX to tell them.
type signatures struct {
	byName func() map[string][]signature.Param
}

// inspectImage returns the signatures in an image, or else in the PTX that it was made from. The driver
// is given no length, and would read past the end of a binary image that was cut short, so that is refused here.
func inspectImage(op string, image []byte, ptx string) (*signatures, error) {
	read := func() map[string][]signature.Param { return signature.InPTX(ptx) }
	var whole bool
	switch {
	case len(image) == 0:
		return nil, device.Errorf(device.ErrInvalid, op, "the image is empty")
	case bytes.HasPrefix(image, []byte(elf.ELFMAG)):
		whole = wholeCubin(image)
	case bytes.HasPrefix(image, []byte(fatbinMagic)):
		kept := bytes.Clone(image)
		whole, read = wholeFatbin(image), func() map[string][]signature.Param { return signature.InFatbin(kept) }
	case bytes.IndexByte(bytes.TrimRight(image, "\x00"), 0) >= 0:
		return nil, device.Errorf(device.ErrInvalid, op, "the image is neither PTX, a cubin nor a fatbin")
	default:
		whole, ptx = true, string(image)
	}
	if !whole {
		return nil, device.Errorf(device.ErrInvalid, op, "the image is cut short or damaged: it refers past its %d bytes", len(image))
	}
	return &signatures{sync.OnceValue(read)}, nil
}

func within(image []byte, offset, size uint64) bool {
	return offset <= uint64(len(image)) && size <= uint64(len(image))-offset
}

func wholeCubin(image []byte) bool {
	var header elf.Header64
	if _, err := binary.Decode(image, binary.LittleEndian, &header); err != nil {
		return false
	}
	if !within(image, header.Phoff, uint64(header.Phnum)*uint64(header.Phentsize)) ||
		!within(image, header.Shoff, uint64(header.Shnum)*uint64(header.Shentsize)) {
		return false
	}
	for i := range uint64(header.Shnum) {
		var section elf.Section64
		if _, err := binary.Decode(image[header.Shoff+i*uint64(header.Shentsize):], binary.LittleEndian, &section); err != nil {
			return false
		}
		// Some of NVIDIA's own types of section take no room in the file.
		kind := elf.SectionType(section.Type)
		if kind != elf.SHT_NOBITS && kind < elf.SHT_LOPROC && !within(image, section.Off, section.Size) {
			return false
		}
	}
	return true
}

func wholeFatbin(image []byte) bool {
	var header struct {
		Magic               uint32
		Version, HeaderSize uint16
		Size                uint64
	}
	_, err := binary.Decode(image, binary.LittleEndian, &header)
	return err == nil && within(image, uint64(header.HeaderSize), header.Size)
}
