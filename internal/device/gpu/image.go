package gpu

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"

	"github.com/gouda-gpu/gouda/internal/device"
)

const fatbinMagic = "\x50\xed\x55\xba"

// inspectImage returns an image's text, if it is PTX. The driver is given no length, and would read
// past the end of a binary image that was cut short, so that is refused here.
func inspectImage(op string, image []byte) (ptx string, err error) {
	var whole bool
	switch {
	case len(image) == 0:
		return "", device.Errorf(device.ErrInvalid, op, "the image is empty")
	case bytes.HasPrefix(image, []byte(elf.ELFMAG)):
		whole = wholeCubin(image)
	case bytes.HasPrefix(image, []byte(fatbinMagic)):
		whole = wholeFatbin(image)
	case bytes.IndexByte(bytes.TrimRight(image, "\x00"), 0) >= 0:
		return "", device.Errorf(device.ErrInvalid, op, "the image is neither PTX, a cubin nor a fatbin")
	default:
		return string(image), nil
	}
	if !whole {
		return "", device.Errorf(device.ErrInvalid, op, "the image is cut short or damaged: it refers past its %d bytes", len(image))
	}
	return "", nil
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

// parameterSizesInPTX reads a kernel's signature, for drivers that cannot tell it.
func parameterSizesInPTX(ptx, name string) (sizes []int, ok bool) {
	ptx = regexp.MustCompile(`//.*|(?s:/\*.*?\*/)`).ReplaceAllString(ptx, " ")
	entry := regexp.MustCompile(`\.entry\s+` + regexp.QuoteMeta(name) + `\s*(?:\(([^)]*)\)|[{.])`).FindStringSubmatch(ptx)
	if entry == nil {
		return nil, false
	}
	if strings.TrimSpace(entry[1]) == "" {
		return nil, true
	}
	declaration := regexp.MustCompile(`\.[bsuf](8|16|32|64|128)\b[^\[]*(?:\[\s*(\d{1,9})\s*\])?`)
	for parameter := range strings.SplitSeq(entry[1], ",") {
		match := declaration.FindStringSubmatch(parameter)
		if match == nil {
			return nil, false
		}
		bits, _ := strconv.Atoi(match[1])  // the pattern admits only numbers
		count, _ := strconv.Atoi(match[2]) // 0 if it is no array
		sizes = append(sizes, bits/8*max(count, 1))
	}
	return sizes, true
}
