#include "type_table.h"

#include "preload/next_definition.h"

namespace neartie::preload::invariant {
namespace {

/// The beginning of ggml_type_traits.
struct Traits {
    const char* name;
    std::int64_t blockLength, interleave;
    std::size_t blockSize;
    bool isQuantised;
    decltype(TypeInfo::toFloats) toFloats;
};

/// The beginning of ggml_type_traits_cpu.
struct CpuTraits {
    decltype(TypeInfo::toSecond) fromFloats;
    decltype(TypeInfo::dot) dot;
    int secondType;
};

struct KnownType {
    std::string_view name;
    Format format;
    std::int64_t blockLength;
    std::size_t blockSize;
};

constexpr std::array<KnownType, 11> KnownTypes{{{"f32", Format::F32, 1, 4},
                                                {"f16", Format::F16, 1, 2},
                                                {"bf16", Format::BF16, 1, 2},
                                                {"q8_0", Format::Q8_0, 32, 34},
                                                {"q4_0", Format::Q4_0, 32, 18},
                                                {"q5_0", Format::Q5_0, 32, 22},
                                                {"q2_K", Format::Q2_K, 256, 84},
                                                {"q3_K", Format::Q3_K, 256, 110},
                                                {"q4_K", Format::Q4_K, 256, 144},
                                                {"q5_K", Format::Q5_K, 256, 176},
                                                {"q6_K", Format::Q6_K, 256, 210}}};

} // namespace

void TypeTable::learn(const Tensor& tensor, std::vector<TypeInfo>& types) {
    const auto number = static_cast<std::size_t>(tensor.type);
    if (number < m_learnt.size() && m_learnt[number])
        return;
    const auto cpuTraitsOf = reinterpret_cast<const CpuTraits* (*)(int)>(nextDefinition("ggml_get_type_traits_cpu"));
    const auto traitsOf = m_ggml.require<const Traits*(int)>("ggml_get_type_traits");
    const Traits& traits = *traitsOf(tensor.type);
    if (cpuTraitsOf == nullptr || traits.name != m_ggml.typeOf(tensor).data() ||
        traits.blockSize != m_ggml.elementSize(tensor))
        throw Refusal("ggml " + m_ggml.version() + " describes its types in a way that Neartie does not know");

    TypeInfo type{.toFloats = traits.toFloats};
    for (const KnownType& known : KnownTypes)
        if (known.name == traits.name && known.blockLength == traits.blockLength && known.blockSize == traits.blockSize)
            type.format = known.format;
    if (const CpuTraits& cpu = *cpuTraitsOf(tensor.type);
        cpu.dot != nullptr && cpuTraitsOf(cpu.secondType)->fromFloats != nullptr) {
        type.dot = cpu.dot;
        type.toSecond = cpuTraitsOf(cpu.secondType)->fromFloats;
        type.secondBlockLength = traitsOf(cpu.secondType)->blockLength;
        type.secondBlockSize = traitsOf(cpu.secondType)->blockSize;
    }
    types.resize(std::max(types.size(), number + 1));
    m_learnt.resize(types.size());
    types[number] = type;
    m_learnt[number] = true;
}

} // namespace neartie::preload::invariant
