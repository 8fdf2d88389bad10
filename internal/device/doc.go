// Package device holds the real devices, streams and allocations behind package cuda.
//
// The public types are defined on the ones here, so launch and the libraries reach the real
// object by a conversion: (*device.Stream)(s), device.Buffer[T](b).
//
// Checks, ordering and lifetimes are written once. What differs between a GPU and the CPU stands
// behind the interfaces of backend.go, in the files named gpu_* and cpu_*.
package device
