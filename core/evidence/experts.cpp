#include "evidence/experts.h"

#include "base/patterns.h"

#include <algorithm>
#include <cstring>

namespace neartie {
namespace {

/// A NumPy file of integers: tokens by layers by the experts that each uses.
struct RoutingArray {
    std::size_t tokens = 0, layers = 0, used = 0, bytesEach = 0;
    std::string_view numbers;

    std::vector<int> chosenAt(std::size_t token, std::size_t layer) const {
        std::vector<int> chosen(used);
        for (std::size_t index = 0; index < used; ++index)
            std::memcpy(&chosen[index], &numbers[((token * layers + layer) * used + index) * bytesEach], bytesEach);
        std::ranges::sort(chosen);
        return chosen;
    }
};

std::optional<RoutingArray> routingArrayOf(std::string_view file) {
    static const Pattern header(
        R"(\{'descr': '[|<][iu]([124])', 'fortran_order': False, 'shape': \((\d{1,7}), (\d{1,4}), (\d{1,4})\), \} *)");
    // The magic word, the version and the header's length come first.
    constexpr std::size_t Preamble = 10;
    const std::size_t end = file.find('\n', Preamble);
    const auto parts =
        end != std::string_view::npos ? header.groupsOf(file.substr(Preamble, end - Preamble)) : std::nullopt;
    if (!parts)
        return std::nullopt;
    const auto number = [&](std::size_t part) { return std::stoul(std::string(parts->at(part))); };
    const RoutingArray array{number(1), number(2), number(3), number(0), file.substr(end + 1)};
    const bool whole =
        !array.numbers.empty() && array.numbers.size() == array.tokens * array.layers * array.used * array.bytesEach;
    return whole ? std::optional(array) : std::nullopt;
}

} // namespace

std::optional<ExpertChanges> expertChangesBetween(const Payload& a, const Payload& b, std::optional<std::size_t> fork) {
    const std::optional<RoutingArray> ofA = routingArrayOf(a.experts().array);
    const std::optional<RoutingArray> ofB = routingArrayOf(b.experts().array);
    // The last token of an answer is never read, so it has no experts.
    if (!ofA || !ofB || ofA->layers != ofB->layers || a.size() == 0 || a.size() > ofA->tokens ||
        ofA->tokens - a.size() != ofB->tokens - b.size())
        return std::nullopt;
    const std::size_t promptLength = ofA->tokens - a.size() + 1;
    const std::size_t positions = std::min({ofA->tokens, ofB->tokens, promptLength + fork.value_or(a.size())});
    ExpertChanges changes{positions * ofA->layers};
    for (std::size_t position = 0; position < positions; ++position)
        for (std::size_t layer = 0; layer < ofA->layers; ++layer)
            if (std::array chosen{ofA->chosenAt(position, layer), ofB->chosenAt(position, layer)};
                chosen[0] != chosen[1])
                changes.changed.push_back({static_cast<int>(layer), position, std::move(chosen)});
    return changes;
}

} // namespace neartie
