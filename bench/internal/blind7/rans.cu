// A block of 256 threads takes 8 chunks, whose size is a multiple of 256. A span is its start, with its frequency above.
KERNEL __launch_bounds__(256) rans(uint16_t* R out, const uint8_t* R data, const unsigned* R spans, int size, int chunks) {
  __shared__ unsigned table[256];
  table[threadIdx.x] = spans[threadIdx.x];
  __syncthreads();
  unsigned chunk = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  if (chunk >= chunks) return;
  unsigned state = 1 << 16, written = 0, before = (1u << lane) - 1;
  data += chunk * size + lane, out += chunk * (65 + size);
  for (int i = 0; i < size; i += 256) {
    unsigned ahead[8];
#pragma unroll
    for (int k = 0; k < 8; k++) ahead[k] = table[data[i + 32 * k]];
#pragma unroll
    for (int k = 0; k < 8; k++) {
      unsigned frequency = ahead[k] >> 16;
      bool full = state >> 20 >= frequency;
      unsigned writers = __ballot_sync(~0u, full);
      if (full) out[65 + written + __popc(writers & before)] = state, state >>= 16;
      written += __popc(writers);
      state += state / frequency * (4096 - frequency) + (ahead[k] & 0xffff);
    }
  }
  out[1 + 2 * lane] = state, out[2 + 2 * lane] = state >> 16;
  if (lane == 0) out[0] = written;
}
