package intrinsic

// HalfFromFloat32 rounds x to the nearest binary16.
//
//gouda:ptx pure { .reg .b16 h; cvt.rn.f16.f32 h, $1; cvt.u32.u16 $0, h; }
func HalfFromFloat32(x float32) uint32 { panic(gpuOnly) }

// HalfToFloat32 widens the binary16 in the low half of bits.
//
//gouda:ptx pure { .reg .b16 h; cvt.u16.u32 h, $1; cvt.f32.f16 $0, h; }
func HalfToFloat32(bits uint32) float32 { panic(gpuOnly) }
