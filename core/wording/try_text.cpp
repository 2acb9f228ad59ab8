#include "wording/try_text.h"

#include "base/text.h"
#include "wording/terms.h"

#include <fmt/format.h>

namespace neartie {

namespace {

struct DoubtText {
    const char *brief, *sentence;
};

DoubtText textOf(Try::Doubt doubt) {
    switch (doubt) {
    case Try::Doubt::Replayed:
        return {"replayed", "A gateway replayed stored replies."};
    case Try::Doubt::NeighbourFailed:
        return {"no neighbour", "The neighbour failed."};
    case Try::Doubt::TookTurns:
        return {"took turns", "The requests took turns, so none shared a batch."};
    case Try::Doubt::OverlapNotShown:
        return {"no batch seen", "The replies do not show whether the requests shared a batch."};
    case Try::Doubt::CacheHitNotShown:
        return {"no cache hit seen", "The server was not seen to use its cache."};
    case Try::Doubt::SoloMayHaveShared:
        break;
    }
    return {"ask again", "Ask again: an unfinished request may have run beside the answer alone."};
}

} // namespace

std::string describe(const BenchSettings& settings) {
    std::vector<std::string> parts{fmt::format("width {}", settings.width)};
    addOnce(parts, settings.cached ? "from the cache" : "");
    addOnce(parts, settings.besideNeighbour ? "with a neighbour" : "");
    addOnce(parts, settings.invariant ? "invariant kernels" : "");
    addOnce(parts, settings.flags);
    return join(parts, ", ");
}

std::string briefOutcomeOf(const Try& tried) {
    if (tried.textChanged.count > 0)
        return fmt::format("{} of {} forked", tried.textChanged.count, tried.asked);
    if (!tried.isWhole)
        return tried.failed > 0 ? "failed" : "unfinished";
    if (tried.differing.count > 0)
        return fmt::format("{} of {} drifted", tried.differing.count, tried.asked);
    return tried.doubts.empty() ? "the same" : textOf(*tried.doubts.begin()).brief;
}

std::string outcomeOf(const Try& tried) {
    const std::string copies = tried.asked == 1 ? "1 copy" : fmt::format("{} copies", tried.asked);
    std::string found;
    if (tried.textChanged.count > 0)
        found = fmt::format("{} of {} gave another text than the answer alone.", tried.textChanged.count, copies);
    else if (tried.differing.count > 0)
        found = fmt::format("{} of {} gave other bits than the answer alone{}.", tried.differing.count, copies,
                            tried.isWhole ? ", but the same text" : "");
    else if (tried.isWhole)
        found = fmt::format("{} of {} matched the answer alone, {}.", tried.asked, copies,
                            tried.evidence != Grade::Bits ? fmt::format("as far as {} can show", nameOf(tried.evidence))
                            : tried.lacksLogprobs         ? "as far as their tokens had logprobs"
                                                          : "to the bit");
    return joinSentences(
        {tried.failed > 0 ? counted(tried.failed, "request") + " failed." : "",
         tried.failed == 0 && !tried.isWhole ? "The try is unfinished." : "",
         tried.differing.count == 0 && !tried.doubts.empty() ? textOf(*tried.doubts.begin()).sentence : "", found});
}

} // namespace neartie
