package gpu

import (
	"cmp"
	"errors"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/device"
)

func (g *backend) CanWaitFor(other device.Backend) bool {
	_, ok := other.(*backend)
	return ok
}

func (g *backend) Link(owner device.Backend) (device.Link, error) {
	peer, ok := owner.(*backend)
	if !ok || peer.primaryContext == g.primaryContext {
		return device.Link{Access: ok, Atomics: ok}, nil
	}
	var access, atomics, rank int32
	if err := driver.DeviceCanAccessPeer(&access, g.id, peer.id); err != nil || access == 0 {
		return device.Link{}, err
	}
	err := cmp.Or(
		driver.DeviceGetP2PAttribute(&atomics, driver.CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, g.id, peer.id),
		driver.DeviceGetP2PAttribute(&rank, driver.CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK, g.id, peer.id))
	return device.Link{Access: true, Atomics: atomics != 0, Rank: int(rank)}, err
}

// EnableAccess opens the memory of owner's context, and of its pool, which has rights of its own.
func (g *backend) EnableAccess(owner device.Backend) error {
	peer := owner.(*backend)
	if peer.primaryContext == g.primaryContext {
		return nil
	}
	if err := driver.CtxEnablePeerAccess(peer.handle, 0); err != nil && !errors.Is(err, driver.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) {
		return err
	}
	if peer.pool == nil {
		return nil
	}
	access := driver.MemAccessDesc{Flags: driver.CU_MEM_ACCESS_FLAGS_PROT_READWRITE}
	access.Location.Type, access.Location.Id = driver.CU_MEM_LOCATION_TYPE_DEVICE, int32(g.info.Ordinal)
	return driver.MemPoolSetAccess(peer.pool.handle, &access, 1)
}
