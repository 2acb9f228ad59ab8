#include "evidence/payload.h"

#include <array>

namespace neartie {

const KindTraits& traitsOf(AnswerKind kind) {
    static constexpr std::array<KindTraits, std::variant_size_v<Content>> traits{
        {{true, false, false, "position", "token", "logprob", "drift", "drift among the likeliest tokens",
          "the text changed", "logprobs, but not the text, changed"},
         {false, true, false, "question", "option", "probability", "move", "move in probability", "a choice changed",
          "probabilities, but no choice, changed"},
         {false, false, true, "input", "component", "value", "difference", "difference",
          "a rank or a nearest neighbour changed", "the numbers changed"}}};
    return traits.at(static_cast<std::size_t>(kind));
}

} // namespace neartie
