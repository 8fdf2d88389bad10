__device__ inline bool startsWith(const uint8_t* R bases, unsigned at, const uint8_t* R adapter, int overlap) {
  int spare = overlap >> 3;
  bases += at;
  for (int i = 0; i < overlap && spare >= 0; i++) spare -= bases[i] != adapter[i];
  return spare >= 0;
}

// This form compares four bases at once. They are ASCII, so adding 0x7f to a difference sets its top bit and carries no further.
__device__ inline bool startsWith(const unsigned* R bases, unsigned at, const unsigned* R adapter, int overlap) {
  int spare = overlap >> 3;
  bases += at / 4;
  unsigned low = *bases;
  for (int left = overlap; left > 0 && spare >= 0; left -= 4) {
    unsigned high = *++bases, difference = __funnelshift_r(low, high, 8 * at) ^ *adapter++;
    spare -= __popc((difference + 0x7f7f7f7f) & __funnelshift_lc(0x80808080, 0, 8 * left));
    low = high;
  }
  return spare >= 0;
}

template <class Unit>
__device__ void adapters(int* R kept, const int* R start, const Unit* R bases, const Unit* R adapter, int size, int n) {
  int r = unsigned(globalX()) / 32, lane = threadIdx.x % 32;
  if (r >= n) return;
  int begin = start[r], length = start[r + 1] - begin, keep = length;
  for (int first = 0; first + 4 <= length; first += 32) {
    int at = first + lane;
    if (unsigned found = __ballot_sync(~0u, at + 4 <= length && startsWith(bases, begin + at, adapter, min(length - at, size)))) {
      keep = first + __ffs(found) - 1;
      break;
    }
  }
  if (lane == 0) kept[r] = keep;
}

KERNEL adaptersBytes(int* R kept, const int* R start, const uint8_t* R bases, const uint8_t* R adapter, int size, int n) {
  adapters(kept, start, bases, adapter, size, n);
}

KERNEL adaptersWords(int* R kept, const int* R start, const unsigned* R bases, const unsigned* R adapter, int size, int n) {
  adapters(kept, start, bases, adapter, size, n);
}
