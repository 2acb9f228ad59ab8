#include "hosts/gguf_facts.h"

#include "base/text.h"

#include <array>
#include <fstream>

namespace neartie {
namespace {

/// Reads the keys and values at the start of a GGUF file. Past the end of the file, it gives zeros.
class GgufHeader {
public:
    explicit GgufHeader(const Path& file) : m_file(file, std::ios::binary) {}

    bool good() const { return m_file.good(); }

    template <typename Number>
    Number number() {
        Number value{};
        m_file.read(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

    /// A longer text is cut.
    std::string text() {
        constexpr std::uint64_t Longest = 100;
        const auto length = number<std::uint64_t>();
        std::string start(std::min(length, Longest), '\0');
        m_file.read(start.data(), std::ssize(start)).ignore(static_cast<std::streamsize>(length - start.size()));
        return start;
    }

    void skip(std::uint32_t type) {
        constexpr std::uint32_t Array = 9;
        constexpr std::array<int, 13> bytesOfType{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
        const std::uint32_t element = type == Array ? number<std::uint32_t>() : type;
        if (element == Array || element >= bytesOfType.size())
            m_file.setstate(std::ios::failbit);
        for (std::uint64_t count = type == Array ? number<std::uint64_t>() : 1; count > 0 && good(); --count) {
            if (element == Text)
                text();
            m_file.ignore(bytesOfType.at(element));
        }
    }

    static constexpr std::uint32_t Text = 8;

private:
    std::ifstream m_file;
};

} // namespace

Facts ggufFacts(const Path& file) {
    // By the number that `general.file_type` has in llama.cpp.
    static const std::vector<std::string_view> types = split(
        "F32 F16 Q4_0 Q4_1 ? ? ? Q8_0 Q5_0 Q5_1 Q2_K Q3_K_S Q3_K_M Q3_K_L Q4_K_S Q4_K_M Q5_K_S Q5_K_M Q6_K IQ2_XXS "
        "IQ2_XS Q2_K_S IQ3_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ3_M IQ2_S IQ2_M IQ4_XS IQ1_M BF16 ? ? ? TQ1_0 TQ2_0 MXFP4_MOE",
        ' ');
    constexpr std::uint32_t Magic = 0x46554747;
    constexpr std::uint32_t Unsigned32 = 4;
    GgufHeader header(file);
    Facts facts;
    if (header.number<std::uint32_t>() != Magic || header.number<std::uint32_t>() < 2)
        return facts;
    header.number<std::uint64_t>(); // The number of tensors.
    for (auto keys = header.number<std::uint64_t>(); keys > 0 && header.good() && facts.size() < 2; --keys) {
        const std::string key = header.text();
        const auto type = header.number<std::uint32_t>();
        if (key == "general.name" && type == GgufHeader::Text) {
            facts.push_back({"Model name", validUtf8(header.text())});
        } else if (key == "general.file_type" && type == Unsigned32) {
            const auto number = header.number<std::uint32_t>();
            facts.push_back({"Quantisation",
                             number < types.size() ? std::string(types[number]) : "type " + std::to_string(number)});
        } else {
            header.skip(type);
        }
    }
    return facts;
}

} // namespace neartie
