package intrinsic

// Lane returns the thread's position in its warp.
//
//gouda:ptx pure mov.u32 $0, %laneid;
func Lane() uint32 { panic(gpuOnly) }

// Ballot returns a bit for each living lane whose p is true.
//
//gouda:ptx sync vote.sync.ballot.b32 $0, $1, 0xffffffff;
func Ballot(p bool) uint32 { panic(gpuOnly) }

// Shuffle returns the v of lane&31, which is undefined if that lane has exited.
//
//gouda:ptx sync shfl.sync.idx.b32 $0, $1, $2, 31, 0xffffffff;
func Shuffle(v, lane uint32) uint32 { panic(gpuOnly) }

// ShuffleUp returns the v of the lane delta below, or the caller's if there is none.
//
//gouda:ptx sync shfl.sync.up.b32 $0, $1, $2, 0, 0xffffffff;
func ShuffleUp(v, delta uint32) uint32 { panic(gpuOnly) }

// ShuffleXor returns the v of the lane that differs in the bits of mask. The compiler
// takes it that only whole warps call it.
//
//gouda:ptx sync shfl.sync.bfly.b32 $0, $1, $2, 31, 0xffffffff;
func ShuffleXor(v, mask uint32) uint32 { panic(gpuOnly) }

// SyncWarp is a barrier among the warp's living threads.
//
//gouda:ptx sync bar.warp.sync 0xffffffff;
func SyncWarp() { panic(gpuOnly) }

// SyncCount is the block's barrier, and counts the threads whose p is true.
//
//gouda:ptx sync bar.red.popc.u32 $0, 0, $1;
func SyncCount(p bool) uint32 { panic(gpuOnly) }

// FenceBlock orders memory operations as the block sees them.
//
//gouda:ptx write fence.sc.cta;
func FenceBlock() { panic(gpuOnly) }

// FenceDevice orders memory operations as the device sees them.
//
//gouda:ptx write fence.sc.gpu;
func FenceDevice() { panic(gpuOnly) }

// FenceSystem orders memory operations as the host and other devices see them.
//
//gouda:ptx write fence.sc.sys;
func FenceSystem() { panic(gpuOnly) }
