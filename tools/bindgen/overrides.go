package main

// This file holds everything that the headers do not say: which parts of each
// library to bind, and the corrections to the general rules.

var bindings = []*binding{cudaDriver}

var cudaDriver = &binding{
	dir:     "driver",
	library: "Driver",
	file:    "lib/stubs/libcuda.so",
	headers: []string{"cuda.h", "cudaGL.h", "cudaProfiler.h"},
	// cudaGL.h shows this to Windows compilers only.
	extra:       "typedef void *HGPUNV; CUresult cuWGLGetDevice(CUdevice *device, HGPUNV gpu);",
	windowsOnly: []string{"cuWGLGetDevice"},

	prefix:     "cu",
	typePrefix: "CU",
	status:     "CUresult",
	whole:      true,
	include:    "cu.*",
	macros:     "(CU|CUDA|RESOURCE_ABI)_.*",

	versions: []string{"cudaTypedefs.h", "cudaGLTypedefs.h", "cudaProfilerTypedefs.h"},
	older: map[string]int{
		"cuCtxCreate_v2":                    3020,
		"cuCtxCreate_v3":                    11040,
		"cuEventElapsedTime":                2000,
		"cuGraphAddDependencies":            10000,
		"cuGraphAddNode":                    12020,
		"cuGraphGetEdges":                   10000,
		"cuGraphNodeGetDependencies":        10000,
		"cuGraphNodeGetDependentNodes":      10000,
		"cuGraphRemoveDependencies":         10000,
		"cuMemAdvise":                       8000,
		"cuMemPrefetchAsync":                8000,
		"cuMemcpy3DBatchAsync":              12080,
		"cuMemcpyBatchAsync":                12080,
		"cuStreamGetCaptureInfo_v2":         11030,
		"cuStreamUpdateCaptureDependencies": 11030,
	},

	rename: map[string]string{
		"CUdeviceptr": "DevicePtr", "CUdevprop": "DevProp", "CUuuid": "UUID", "CUtexref": "TexRef", "CUsurfref": "SurfRef",
		"CUmemorytype": "MemoryType", "CUresourcetype": "ResourceType", "CUsharedconfig": "SharedConfig",
		"CUcomputemode": "ComputeMode", "CUGLmap_flags": "GLMapFlags",
		"CUmem_advise": "MemAdvice", // MemAdvise is the function
	},
	foreign: map[string]string{"GLenum": "uint32", "GLuint": "uint32", "HGPUNV": "uintptr"},
	retypes: []retype{
		// These hold small integers as often as addresses, and Go's runtime
		// stops a program that has a small integer in a pointer.
		{".*", "userData", "uintptr"},
		{"cuUserObjectCreate", "ptr", "uintptr"},
		{".*", "extra|(jit|library)?[oO]ptions?Values", "*uintptr"},
	},
	retains: "cuMemHostRegister_v2|cuMemcpy.*Async.*|cuGraph.*Memcpy.*|cuLibraryLoad.*|cuLinkCreate_v2",
}
