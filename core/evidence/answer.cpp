#include "evidence/answer.h"

#include <array>

namespace neartie {

std::vector<Discrepancy> discrepanciesBetween(const Answer& a, const Answer& b) {
    std::vector<Discrepancy> found;
    const auto check = [&](Attribute attribute, const std::string& ofA, const std::string& ofB) {
        if (!ofA.empty() && !ofB.empty() && ofA != ofB)
            found.push_back({attribute, ofA, ofB});
    };
    const auto text = [](std::optional<std::int64_t> count) { return count ? std::to_string(*count) : ""; };
    check(Attribute::Model, a.responder.model, b.responder.model);
    check(Attribute::Fingerprint, a.responder.fingerprint, b.responder.fingerprint);
    check(Attribute::Provider, a.responder.provider, b.responder.provider);
    check(Attribute::PromptTokens, text(a.counts.promptTokens), text(b.counts.promptTokens));
    check(Attribute::ReusedTokens, text(a.counts.reusedTokens), text(b.counts.reusedTokens));
    return found;
}

std::string_view nameOf(Outcome outcome) {
    constexpr std::array<std::string_view, 5> names{"whole", "cut", "empty", "failed", "abandoned"};
    return names.at(static_cast<std::size_t>(outcome));
}

} // namespace neartie
