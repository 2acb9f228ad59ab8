#include "model/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace neartie {

std::string_view nameOf(Witness witness) {
    constexpr std::array<std::string_view, 3> names{"unknown", "shown", "refuted"};
    return names.at(static_cast<std::size_t>(witness));
}

std::string_view nameOf(Status status) {
    constexpr std::array<std::string_view, 4> names{"running", "finished", "stopped", "failed"};
    return names.at(static_cast<std::size_t>(status));
}

std::string_view nameOf(Purpose purpose) {
    constexpr std::array names{"none",  "find",   "find text", "text rate", "shrink", "case",
                               "below", "screen", "confirm",   "ablate",    "needs"};
    return names.at(static_cast<std::size_t>(purpose));
}

std::string_view nameOf(TraceOutcome outcome) {
    constexpr std::array<std::string_view, 5> names{"faithful", "unfaithful", "not-reproduced", "only-with-fusion",
                                                    "refused"};
    return names.at(static_cast<std::size_t>(outcome));
}

std::optional<int> numberInFact(const Recording& recording, ArmId arm, const char* name) {
    for (const Start& start : recording.starts) {
        const std::string value = start.arm == arm ? valueOf(start.facts, name) : "";
        if (int number = 0;
            std::from_chars(value.data(), value.data() + value.size(), number).ec == std::errc() && number > 0)
            return number;
    }
    return std::nullopt;
}

std::size_t Recording::numberOf(StartId start) const {
    return std::ranges::count(starts.begin(), starts.begin() + start + 1, starts[start].arm, &Start::arm);
}

std::string describeRound(const Round& round) {
    if (round.isSolo())
        return "alone";
    if (round.isRepeat())
        return round.step == step::First     ? "first answer"
               : round.step == step::Priming ? "priming request"
                                             : round.step;
    if (round.probe == probe::Bench)
        return fmt::format("try {}, {}", round.repetition + 1,
                           round.step == step::WarmRead ? "from the cache"
                           : round.width > 1            ? "in a batch"
                                                        : "alone again");
    if (round.hasOtherForm())
        return round.step;
    const std::string probe = round.width > 1 ? fmt::format("{} {}", round.probe, round.width) : round.probe;
    return fmt::format("{}, {}, round {}", probe, round.step, round.repetition + 1);
}

} // namespace neartie
