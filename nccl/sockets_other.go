//go:build !linux

package nccl

// NCCL runs on Linux only.

func inheritableSockets(func(fd int, inode uint64) bool) {}

func closeOnExec(int) {}
