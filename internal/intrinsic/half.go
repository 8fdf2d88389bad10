package intrinsic

// ToFloat16 rounds x to the nearest binary16.
func ToFloat16(x float32) uint16 { panic(gpuOnly) }

// ToBFloat16 rounds x to the nearest bfloat16.
func ToBFloat16(x float32) uint16 { panic(gpuOnly) }

// FromFloat16 widens a binary16.
//
//gouda:ptx pure { .reg .b16 h; cvt.u16.u32 h, $1; cvt.f32.f16 $0, h; }
func FromFloat16(bits uint16) float32 { panic(gpuOnly) }
