// What every C++ file of the benchmark includes. A peer is a function
//
//     static void name(cudaStream_t s, parameters...)
//
// followed by PEER(name). Its parameters are integers, floats and pointers. It reports a failure
// by throwing, most often through check.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// This one takes the status of any library for which 0 means success.
template <class Status>
void check(Status status) {
  if (status != 0) throw std::runtime_error("status " + std::to_string(static_cast<int>(status)));
}

namespace peer {

// Go passes each argument in 64 bits, a float as a double.
template <class T>
T decode(uint64_t word) {
  if constexpr (std::is_floating_point_v<T>) {
    double value;
    std::memcpy(&value, &word, sizeof value);
    return static_cast<T>(value);
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

template <class... Params, size_t... I>
void apply(void (*f)(cudaStream_t, Params...), cudaStream_t s, const uint64_t* words, std::index_sequence<I...>) {
  f(s, decode<Params>(words[I])...);
}

// call returns null, or the text of the error.
template <class... Params>
const char* call(void (*f)(cudaStream_t, Params...), cudaStream_t s, const uint64_t* words, size_t count) {
  static std::string failure;
  if (count != sizeof...(Params)) return "wrong number of arguments";
  try {
    peer::apply(f, s, words, std::index_sequence_for<Params...>{});
    check(cudaGetLastError());
    return nullptr;
  } catch (const std::exception& e) {
    failure = e.what();
    return failure.c_str();
  }
}

}  // namespace peer

#define PEER(name)                                                                          \
  extern "C" const char* peer_##name(cudaStream_t s, const uint64_t* words, size_t count) { \
    return peer::call(name, s, words, count);                                               \
  }
