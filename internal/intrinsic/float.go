package intrinsic

// FMA returns x*y + z, rounded once.
//
//gouda:ptx pure fma.rn.f32 $0, $1, $2, $3;
func FMA(x, y, z float32) float32 { panic(gpuOnly) }

// SaturatedFMA is FMA clamped to [0,1], with 0 for NaN.
//
//gouda:ptx pure fma.rn.sat.f32 $0, $1, $2, $3;
func SaturatedFMA(x, y, z float32) float32 { panic(gpuOnly) }

// Sqrt returns √x, correctly rounded.
//
//gouda:ptx pure sqrt.rn.f32 $0, $1;
func Sqrt(x float32) float32 { panic(gpuOnly) }

// Exp2 approximates 2ˣ.
//
//gouda:ptx pure ex2.approx.f32 $0, $1;
func Exp2(x float32) float32 { panic(gpuOnly) }

// Log2 approximates log₂x.
//
//gouda:ptx pure lg2.approx.f32 $0, $1;
func Log2(x float32) float32 { panic(gpuOnly) }

// FlushedSqrt approximates √x. Like all the Flushed functions, it treats
// subnormal arguments and results as zero.
//
//gouda:ptx pure sqrt.approx.ftz.f32 $0, $1;
func FlushedSqrt(x float32) float32 { panic(gpuOnly) }

// FlushedRsqrt approximates 1/√x.
//
//gouda:ptx pure rsqrt.approx.ftz.f32 $0, $1;
func FlushedRsqrt(x float32) float32 { panic(gpuOnly) }

// FlushedRcp approximates 1/x.
//
//gouda:ptx pure rcp.approx.ftz.f32 $0, $1;
func FlushedRcp(x float32) float32 { panic(gpuOnly) }

// FlushedExp2 approximates 2ˣ.
//
//gouda:ptx pure ex2.approx.ftz.f32 $0, $1;
func FlushedExp2(x float32) float32 { panic(gpuOnly) }

// FlushedLog2 approximates log₂x.
//
//gouda:ptx pure lg2.approx.ftz.f32 $0, $1;
func FlushedLog2(x float32) float32 { panic(gpuOnly) }

// FlushedSin approximates sin x.
//
//gouda:ptx pure sin.approx.ftz.f32 $0, $1;
func FlushedSin(x float32) float32 { panic(gpuOnly) }

// FlushedCos approximates cos x.
//
//gouda:ptx pure cos.approx.ftz.f32 $0, $1;
func FlushedCos(x float32) float32 { panic(gpuOnly) }
