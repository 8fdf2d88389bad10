package device

import "iter"

// chunkBytes bounds the memory that a copy between a region and a Go slice borrows.
const chunkBytes = 16 << 20

// chunks covers the shape with blocks of at most chunkBytes, or else of one row.
func (sh Shape) chunks() iter.Seq[Block] {
	rows := min(max(chunkBytes/sh.Width, 1), sh.Rows)
	layers := max(chunkBytes/(sh.Width*sh.Rows), 1)
	return func(yield func(Block) bool) {
		for z := 0; z < sh.Layers; z += layers {
			for y := 0; y < sh.Rows; y += rows {
				if !yield(Block{y, min(rows, sh.Rows-y), z, min(layers, sh.Layers-z)}) {
					return
				}
			}
		}
	}
}

// A packBuffer is where a chunk's rows stand side by side, on the host and on the
// device, so that they cross in one fast copy. Each half is made when first needed,
// for the first chunk, which is the largest.
type packBuffer struct {
	stream *Stream
	op     string
	host   []byte
	device *Allocation
}

func (r *packBuffer) onHost(sh Shape) ([]byte, Shape) {
	if r.host == nil {
		r.host = make([]byte, sh.Volume())
	}
	return r.host[:sh.Volume()], Dense(sh.Width, sh.Rows, sh.Layers)
}

func (r *packBuffer) onDevice(sh Shape) (_ Region, err error) {
	if r.device == nil {
		if r.device, err = r.stream.allocate(r.op, sh.Volume(), true); err != nil {
			return Region{}, err
		}
	}
	return Region{r.device.Whole().Cut(0, sh.Volume()), Dense(sh.Width, sh.Rows, sh.Layers)}, nil
}

func (r *packBuffer) close() {
	if r.device != nil {
		_ = r.device.Free(r.op) // it fails only if the device has closed, which frees it too
	}
}

// UploadRegion queues a copy of the box in src, which is the caller's again on return.
func (s *Stream) UploadRegion(op string, dst Region, src []byte, from Shape) error {
	if dst.Width == 0 || dst.IsDense() && from.IsDense() {
		return s.Upload(op, dst.Span, src[:dst.Size])
	}
	if err := s.Immediate(op, dst.Resource()); err != nil {
		return err
	}
	r := packBuffer{stream: s, op: op}
	defer r.close()
	for b := range dst.chunks() {
		offset, shape := from.cut(b)
		bytes, part := src[offset:][:shape.Extent()], dst.Part(b)
		if !shape.IsDense() {
			packed, packing := r.onHost(shape)
			CopyRows(packed, packing, bytes, shape)
			bytes = packed
		}
		if err := r.upload(part, bytes); err != nil {
			return err
		}
	}
	return nil
}

func (r *packBuffer) upload(dst Region, packed []byte) error {
	if dst.IsDense() {
		return r.stream.Upload(r.op, dst.Span, packed)
	}
	onDevice, err := r.onDevice(dst.Shape)
	if err != nil {
		return err
	}
	if err := r.stream.Upload(r.op, onDevice.Span, packed); err != nil {
		return err
	}
	return r.stream.CopyRegion(r.op, dst, onDevice)
}

// DownloadRegion copies src to the box in dst, and returns the stream's fault.
func (s *Stream) DownloadRegion(op string, dst []byte, to Shape, src Region) error {
	if src.Width == 0 || src.IsDense() && to.IsDense() {
		return s.Download(op, dst[:src.Size], src.Span)
	}
	if err := s.Immediate(op, src.Resource()); err != nil {
		return err
	}
	log := s.faults.Load()
	r := packBuffer{stream: s, op: op}
	defer r.close()
	for b := range src.chunks() {
		offset, shape := to.cut(b)
		bytes := dst[offset:][:shape.Extent()]
		packed, packing := bytes, shape
		if !shape.IsDense() {
			packed, packing = r.onHost(shape)
		}
		if err := r.download(packed, src.Part(b)); err != nil {
			return err
		}
		if !shape.IsDense() {
			CopyRows(bytes, shape, packed, packing)
		}
	}
	return s.reportFault(log)
}

func (r *packBuffer) download(packed []byte, src Region) error {
	if !src.IsDense() {
		onDevice, err := r.onDevice(src.Shape)
		if err != nil {
			return err
		}
		if err := r.stream.CopyRegion(r.op, onDevice, src); err != nil {
			return err
		}
		src = onDevice
	}
	return r.stream.queue.Download(r.op, packed, src.Span)
}
