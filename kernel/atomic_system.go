package kernel

// AtomicLoadSystem is [AtomicLoad] with system scope. Operations of that scope are
// indivisible among devices too, on memory that cuda.MapPeer maps over a link that
// has cuda.Link.Atomics, if every device uses them. [FenceSystem] orders other
// memory around them.
func AtomicLoadSystem[T Number](p *T) T { return AtomicLoad(p) }

// AtomicStoreSystem is [AtomicStore] with the scope of [AtomicLoadSystem].
func AtomicStoreSystem[T Number](p *T, v T) { AtomicStore(p, v) }

// AtomicSwapSystem is [AtomicSwap] with the scope of [AtomicLoadSystem].
func AtomicSwapSystem[T Number](p *T, v T) (old T) { return AtomicSwap(p, v) }

// AtomicCompareAndSwapSystem is [AtomicCompareAndSwap] with the scope of [AtomicLoadSystem].
func AtomicCompareAndSwapSystem[T Number](p *T, old, new T) bool {
	return AtomicCompareAndSwap(p, old, new)
}

// AtomicAddSystem is [AtomicAdd] with the scope of [AtomicLoadSystem].
func AtomicAddSystem[T Number](p *T, v T) (old T) { return AtomicAdd(p, v) }

// AtomicMinSystem is [AtomicMin] with the scope of [AtomicLoadSystem].
func AtomicMinSystem[T Number](p *T, v T) (old T) { return AtomicMin(p, v) }

// AtomicMaxSystem is [AtomicMax] with the scope of [AtomicLoadSystem].
func AtomicMaxSystem[T Number](p *T, v T) (old T) { return AtomicMax(p, v) }

// AtomicAndSystem is [AtomicAnd] with the scope of [AtomicLoadSystem].
func AtomicAndSystem[T Integer](p *T, v T) (old T) { return AtomicAnd(p, v) }

// AtomicOrSystem is [AtomicOr] with the scope of [AtomicLoadSystem].
func AtomicOrSystem[T Integer](p *T, v T) (old T) { return AtomicOr(p, v) }

// AtomicXorSystem is [AtomicXor] with the scope of [AtomicLoadSystem].
func AtomicXorSystem[T Integer](p *T, v T) (old T) { return AtomicXor(p, v) }
