#include "wording/try_text.h"

#include "base/text.h"
#include "wording/terms.h"

#include <fmt/format.h>

namespace neartie {

std::string describe(const BenchSettings& settings) {
    std::vector<std::string> parts{fmt::format("width {}", settings.width)};
    addOnce(parts, settings.cached ? "from the cache" : "");
    addOnce(parts, settings.besideNeighbour ? "with a neighbour" : "");
    addOnce(parts, settings.invariant ? "invariant kernels" : "");
    addOnce(parts, settings.flags);
    return join(parts, ", ");
}

Verdict looksLike(const Try& tried) {
    return tried.differing.count > 0                                 ? Verdict::Differs
           : tried.isWhole && !tried.tookTurns && !tried.missedCache ? Verdict::NoDifferenceSeen
                                                                     : Verdict::Inconclusive;
}

std::string briefOutcomeOf(const Try& tried) {
    if (tried.differing.count > 0)
        return tried.textChanged.count > 0
                   ? fmt::format("{} of {} forked", tried.textChanged.count, tried.settings.width)
                   : fmt::format("{} of {} drifted", tried.differing.count, tried.settings.width);
    return tried.failed > 0    ? "failed"
           : !tried.isWhole    ? "unfinished"
           : tried.tookTurns   ? "took turns"
           : tried.missedCache ? "no cache hit"
                               : "the same";
}

std::string outcomeOf(const Recording& recording, const Try& tried) {
    const std::string copies = tried.settings.width == 1 ? "1 copy" : fmt::format("{} copies", tried.settings.width);
    const Grade grade = recording.payloadOf(tried.pair.value().a).grade();
    std::string found;
    if (tried.textChanged.count > 0)
        found = fmt::format("{} of {} gave another text than the answer alone.", tried.textChanged.count, copies);
    else if (tried.differing.count > 0)
        found = fmt::format("{} of {} gave other bits than the answer alone, but the same text.", tried.differing.count,
                            copies);
    else if (tried.isWhole)
        found = fmt::format("{} of {} matched the answer alone, {}.", tried.settings.width, copies,
                            grade == Grade::Bits ? "to the bit" : fmt::format("as far as {} can show", nameOf(grade)));
    return joinSentences({found, tried.failed > 0 ? counted(tried.failed, "request") + " failed." : "",
                          tried.failed == 0 && !tried.isWhole ? "The try is unfinished." : "",
                          tried.tookTurns ? "The requests took turns, so none shared a batch." : "",
                          tried.missedCache ? "The server did not use its cache for all of them." : ""});
}

} // namespace neartie
