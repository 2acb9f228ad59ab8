#include "operator_file.h"

#include <cmath>
#include <sstream>

namespace neartie::preload::tracer {

std::string operatorFileOf(const Ggml& ggml, const Operator& given, const std::string& backend,
                           std::span<const std::size_t> elements, std::span<const float> values,
                           std::span<const Exact> exact) {
    constexpr std::size_t LargestInputs = std::size_t{128} << 20U;
    std::ostringstream out;
    const auto describe = [&](const Tensor& tensor, const std::string& layout, std::size_t bytes) {
        out << ggml.typeOf(tensor) << (layout.empty() ? "" : "@") << layout;
        for (std::size_t dimension = 0; dimension < tensor.ne.size(); ++dimension)
            out << ' ' << tensor.ne[dimension] << ' ' << tensor.nb[dimension];
        out << ' ' << bytes << '\n';
    };
    out << "neartie-operator 1\n" << ggml.opOf(given.node) << ' ' << backend << '\n';
    for (const std::int32_t parameter : given.node.params)
        out << parameter << ' ';
    describe(given.node, {}, 0);
    for (std::size_t slot = 0, total = 0; slot < given.inputs.size(); ++slot) {
        const std::optional<Operand>& input = given.inputs[slot];
        if (!input)
            continue;
        const std::size_t size = ggml.spanOf(input->tensor);
        if ((total += size) > LargestInputs)
            throw Refusal("its inputs are larger than 128 MiB");
        out << slot << ' ';
        describe(input->tensor, input->weights != nullptr ? ggml.privateLayoutOf(*input->weights) : "", size);
        out << input->read(0, size) << '\n';
    }
    out << "-1\n" << values.size() << '\n' << std::hexfloat;
    for (std::size_t index = 0; index < elements.size(); ++index)
        out << elements[index] << ' ' << values[index] << ' ' << (exact.empty() ? NAN : exact[index].value) << '\n';
    return std::move(out).str();
}

} // namespace neartie::preload::tracer
