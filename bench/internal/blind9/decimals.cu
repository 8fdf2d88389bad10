// A Decimal takes the bytes after the sign, with no branches.
struct Decimal {
  uint64_t value = 0;
  int wanted = INT32_MAX;  // digits until the one that rounds
  int point = -1;
  bool up = false, bad = false;

  __device__ void take(unsigned c, int at, int scale) {
    unsigned digit = c - '0';
    bool first = c == '.' && point < 0;
    bad |= digit > 9 && !first;
    if (!first && wanted > 0) value = 10 * value + digit;
    if (wanted == 0) up = digit >= 5;
    wanted = first ? scale : wanted - 1;
    if (first) point = at;
  }
};

// A thread takes a string, and loads N bytes at a time.
template <int N>
__device__ void decimals(int64_t* R out, const int* R offsets, const uint8_t* R text, int scale, int n) {
  int i = globalX();
  if (i >= n) return;
  int begin = offsets[i], end = offsets[i + 1];
  unsigned sign = begin < end ? text[begin] : 0;
  begin += sign == '-' || sign == '+';
  int length = end - begin;
  Decimal d;
  if (N == 1) {
    for (int at = 0; at < length; at++) d.take(text[begin + at], at, scale);
  } else {
    const unsigned* words = reinterpret_cast<const unsigned*>(text) + (begin >> 2);
    unsigned low = __ldg(words);
    for (int at = 0; at < length; at += 4) {
      unsigned high = __ldg(++words), four = __funnelshift_r(low, high, 8u * begin);
#pragma unroll
      for (int k = 0; k < 4; k++)
        if (at + k < length) d.take(four >> 8 * k & 255, at + k, scale);
      low = high;
    }
  }
  bool pointed = d.point >= 0;
  for (int k = pointed ? d.wanted : scale; k > 0; k--) d.value *= 10;
  d.value += d.up;
  bool null = d.bad || length == int(pointed) || (pointed ? d.point : length) + scale > 18;
  out[i] = null ? INT64_MIN : int64_t(sign == '-' ? 0 - d.value : d.value);
}

KERNEL decimals1(int64_t* R out, const int* R offsets, const uint8_t* R text, int scale, int n) { decimals<1>(out, offsets, text, scale, n); }

KERNEL decimals4(int64_t* R out, const int* R offsets, const uint8_t* R text, int scale, int n) { decimals<4>(out, offsets, text, scale, n); }
