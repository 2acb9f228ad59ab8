#include "workshop.h"

#include <cstdlib>

namespace neartie::preload::invariant {

std::vector<const Kernels*> kernelsOfThisCpu() {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return {};
    // The two kinds give different bits, so machines that must agree can all be held to the narrower one.
    if (std::getenv("NEARTIE_INVARIANT_AVX2") == nullptr && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return {&Avx512Kernels, &Avx2Kernels};
    return {&Avx2Kernels};
}

} // namespace neartie::preload::invariant
