KERNEL asOf(int* R rows, const int* R symbols, const int64_t* R times, const unsigned* R starts, const int64_t* R quoteTimes, int64_t tolerance,
            int n) {
  int i = globalX();
  if (i >= n) return;
  int symbol = symbols[i];
  int64_t when = times[i], latest = 0;
  unsigned first = starts[symbol], low = first, high = starts[symbol + 1];
  while (low < high) {
    unsigned middle = (low + high) / 2;
    int64_t at = quoteTimes[middle];
    if (at > when) high = middle;
    else low = middle + 1, latest = at;
  }
  rows[i] = low > first && when - latest <= tolerance ? int(low - 1) : -1;
}
