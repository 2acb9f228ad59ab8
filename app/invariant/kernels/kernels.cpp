// This file is compiled once for AVX2 and once for AVX-512.

#include "attention_steps.h"
#include "float_product.h"

#if HWY_STATIC_TARGET == HWY_AVX2
#include "quantised_product.h"
#endif

namespace neartie::preload::invariant {

#if HWY_STATIC_TARGET == HWY_AVX2
namespace {

void multiply(const Product& product) {
    if (isQuantised(product.format))
        HWY_NAMESPACE::multiplyQuantised(product);
    else
        HWY_NAMESPACE::multiplyFloats(product);
}

} // namespace

const Kernels Avx2Kernels{"AVX2", HWY_NAMESPACE::quantise, multiply, HWY_NAMESPACE::toShares,
                          HWY_NAMESPACE::addWeighted};

#else
namespace {

// A block of quantised weights fills 256 bits, so those kernels are AVX2's.
void quantise(Format format, const float* row, std::size_t length, char* quantised) {
    Avx2Kernels.quantise(format, row, length, quantised);
}

void multiply(const Product& product) {
    if (isQuantised(product.format))
        Avx2Kernels.multiply(product);
    else
        HWY_NAMESPACE::multiplyFloats(product);
}

} // namespace

const Kernels Avx512Kernels{"AVX-512", quantise, multiply, HWY_NAMESPACE::toShares, HWY_NAMESPACE::addWeighted};
#endif

} // namespace neartie::preload::invariant
