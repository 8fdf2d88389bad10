package cudago

//go:generate go tool stringer -output names_gen.go -type CUDAMemcpyKind,CUDARetType,CudaFuncCache,CudaLimit

// A CUDARetType is a kind of result that a function of the runtime has.
type CUDARetType int

// The kinds of result: a cudaError_t, and a C string.
const (
	RetCUDAErrt CUDARetType = iota
	RetString
)

// A CUDAMemcpyKind is C's cudaMemcpyKind.
type CUDAMemcpyKind int

// The directions of a copy. With CUDAMemcpyDefault, the runtime works it out.
const (
	CUDAMemcpyHostToHost CUDAMemcpyKind = iota
	CUDAMemcpyHostToDevice
	CUDAMemcpyDeviceToHost
	CUDAMemcpyDeviceToDevice
	CUDAMemcpyDefault
)

// A CudaLimit is C's cudaLimit.
type CudaLimit int

// The limits that cudaDeviceGetLimit and cudaDeviceSetLimit take.
const (
	CudaLimitStackSize CudaLimit = iota
	CudaLimitPrintfFifoSize
	CudaLimitMallocHeapSize
	CudaLimitDevRuntimeSyncDepth
	CudaLimitDevRuntimePendingLaunchCount
	CudaLimitMaxL2FetchGranularity
)

// A CudaFuncCache is C's cudaFuncCache.
type CudaFuncCache int

// The ways to split a multiprocessor's memory between its L1 cache and shared memory.
const (
	CudaFuncCachePreferNone CudaFuncCache = iota
	CudaFuncCachePreferShared
	CudaFuncCachePreferL1
	CudaFuncCachePreferEqual
)
