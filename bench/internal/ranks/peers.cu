// NCCL as a C++ program calls it, on the communicator that Go uses.
#include <nccl.h>

#include "peer.h"

static void allReduce(cudaStream_t s, ncclComm_t comm, float* dst, const float* src, size_t n, int count) {
  for (int i = 0; i < count; i++) check(ncclAllReduce(src, dst, n, ncclFloat32, ncclSum, comm, s));
}
PEER(allReduce)
