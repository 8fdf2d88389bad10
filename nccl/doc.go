// Package nccl joins many GPUs, on one machine or many, into one job, with
// NVIDIA's NCCL library.
//
// Each GPU is a rank. [Join] reads the process's rank from the launcher that
// started it: that of Slurm, Flux or an MPI, or torchrun. With no launcher the job
// has one rank, and needs neither NCCL nor a GPU.
//
// [AllReduce], [Send] and the others describe operations, and [Comm.Queue] puts
// them on a stream. Every rank must queue the same collective operations, in the
// same groups and order, and with the same lengths; no rank can check that of
// another. A stream's fault travels with its data, as [ErrPeerFault].
//
// Whatever may wait for another rank takes a context. If the context ends first,
// or NCCL reports a failure, the communicator is aborted for good: its work
// stops, its streams fail, and every later call returns the cause. Queue with a
// context that has ended already queues nothing, and so aborts nothing.
//
// A job of several ranks needs Linux and NCCL 2.22 or later. $GOUDA_NCCL names
// the library's file, if it is not found.
package nccl
