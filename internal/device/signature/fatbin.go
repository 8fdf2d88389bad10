package signature

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"maps"
	"math"
)

// A fatbin is a header and a run of members, each a cubin or PTX. NVIDIA does not document the
// members; this is how nvcc 12 and 13 write them.
type (
	fatbinHeader struct {
		Magic               uint32
		Version, HeaderSize uint16
		Size                uint64
	}
	memberHeader struct {
		Kind, _        uint16
		HeaderSize     uint32
		Size           uint64 // with padding
		CompressedSize uint32
		_              [5]uint32
		Flags, _       uint64
		FullSize       uint64
	}
)

const (
	ptxMember = 1
	lz4Flag   = 0x2000
	zstdFlag  = 0x8000
)

// InFatbin is InPTX for all the PTX that a fatbin holds, as far as that can be read.
func InFatbin(image []byte) map[string][]Param {
	kernels := map[string][]Param{}
	var header fatbinHeader
	if _, err := binary.Decode(image, binary.LittleEndian, &header); err != nil {
		return kernels
	}
	for rest := part(image, uint64(header.HeaderSize), header.Size); len(rest) > 0; {
		var m memberHeader
		_, err := binary.Decode(rest, binary.LittleEndian, &m)
		data := part(rest, uint64(m.HeaderSize), m.Size)
		if err != nil || len(data) == 0 {
			break
		}
		if m.Kind == ptxMember {
			maps.Copy(kernels, InPTX(string(m.expand(data))))
		}
		rest = rest[int(m.HeaderSize)+len(data):]
	}
	return kernels
}

// part returns so many bytes at an offset, or nil if data lacks them.
func part(data []byte, offset, size uint64) []byte {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil
	}
	return data[offset:][:size]
}

// expand returns a member's contents, or as much as is sound.
func (m *memberHeader) expand(data []byte) []byte {
	switch compressed, limit := part(data, 0, uint64(m.CompressedSize)), int(min(m.FullSize, math.MaxInt32)); {
	case m.Flags&lz4Flag != 0:
		return expandLZ4(compressed, limit)
	case m.Flags&zstdFlag != 0:
		return expandZstd(compressed, limit)
	}
	return data
}

// expandLZ4 decodes a block: runs of literal bytes, each followed by a copy of earlier output.
func expandLZ4(in []byte, limit int) (out []byte) {
	length := func(nibble byte) int {
		n := int(nibble)
		for more := nibble == 15; more && len(in) > 0; in = in[1:] {
			n, more = n+int(in[0]), in[0] == 255
		}
		return n
	}
	for len(in) > 0 {
		token := in[0]
		in = in[1:]
		literals := length(token >> 4)
		if literals+2 > len(in) {
			return append(out, in[:min(literals, len(in))]...)
		}
		out = append(out, in[:literals]...)
		back := int(binary.LittleEndian.Uint16(in[literals:]))
		in = in[literals+2:]
		repeated := 4 + length(token&15)
		if back == 0 || back > len(out) || len(out)+repeated > limit {
			break
		}
		for range repeated {
			out = append(out, out[len(out)-back])
		}
	}
	return out
}

// expandZstd wraps a frame as a compressed section of an ELF file, since that is the only way to
// the standard library's decoder, and another would add to every program.
func expandZstd(frame []byte, limit int) []byte {
	var file struct {
		Header      elf.Header64
		Sections    [2]elf.Section64
		Compression elf.Chdr64
	}
	headerSize, sectionSize, compressionSize := binary.Size(file.Header), binary.Size(file.Sections[0]), binary.Size(file.Compression)
	file.Header = elf.Header64{
		Ident:   [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Version: uint32(elf.EV_CURRENT), Shoff: uint64(headerSize), Shentsize: uint16(sectionSize), Shnum: 2,
	}
	file.Sections[1] = elf.Section64{
		Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_COMPRESSED),
		Off: uint64(headerSize + 2*sectionSize), Size: uint64(compressionSize + len(frame)),
	}
	file.Compression = elf.Chdr64{Type: uint32(elf.COMPRESS_ZSTD), Size: uint64(limit)}
	head, _ := binary.Append(nil, binary.LittleEndian, &file) // its size is fixed
	f, err := elf.NewFile(bytes.NewReader(append(head, frame...)))
	if err != nil {
		return nil
	}
	out, _ := io.ReadAll(io.LimitReader(f.Sections[1].Open(), int64(limit))) // what was read is sound
	return out
}
