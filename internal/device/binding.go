package device

import "unsafe"

// A Binding starts every host object, such as a texture, that a launcher passes
// to a kernel as a value of another type.
type Binding struct {
	Resource *Resource      // what a launch must list as used
	Value    unsafe.Pointer // to the kernel's value, which never changes
}
