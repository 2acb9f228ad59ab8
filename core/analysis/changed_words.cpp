#include "analysis/changed_words.h"

#include "evidence/comparison.h"

#include <algorithm>

namespace neartie {

std::array<std::vector<bool>, 2> tokensChangedAfter(std::size_t fork, const Payload& a, const Payload& b) {
    constexpr std::size_t MostTokens = 600;
    const auto countOf = [&](const Payload& payload) {
        return std::min(payload.size() - std::min(fork, payload.size()), MostTokens);
    };
    const std::size_t ofA = countOf(a), ofB = countOf(b);
    const auto same = [&](std::size_t i, std::size_t j) {
        return sameToken(a, a.chosen(fork + i), b, b.chosen(fork + j));
    };
    // The length of the longest common subsequence of what is left, from each pair of places.
    std::vector common(ofA + 1, std::vector<int>(ofB + 1));
    for (std::size_t i = ofA; i-- > 0;)
        for (std::size_t j = ofB; j-- > 0;)
            common[i][j] = same(i, j) ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);

    std::array changed{std::vector<bool>(a.size()), std::vector<bool>(b.size())};
    for (std::size_t i = 0, j = 0; i < ofA || j < ofB;) {
        if (i < ofA && j < ofB && same(i, j)) {
            ++i;
            ++j;
        } else if (j == ofB || (i < ofA && common[i + 1][j] >= common[i][j + 1])) {
            changed[0][fork + i++] = true;
        } else {
            changed[1][fork + j++] = true;
        }
    }
    return changed;
}

} // namespace neartie
