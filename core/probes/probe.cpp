#include "probes/probe.h"

#include <algorithm>

namespace neartie {

// Declares the function that a probe's file defines, and calls it, so that a new probe takes one line here.
#define PROBE(function)                                                                                                \
    [] {                                                                                                               \
        const Probe& function();                                                                                       \
        return &function();                                                                                            \
    }() // NOLINT(bugprone-macro-parentheses)

const std::vector<const Probe*>& probes() {
    static const std::vector<const Probe*> all{
        PROBE(asSentProbe),    PROBE(repeatProbe),    PROBE(speculationProbe), PROBE(limitProbe),
        PROBE(samplerProbe),   PROBE(formProbe),      PROBE(backendProbe),     PROBE(timeProbe),
        PROBE(warmUpProbe),    PROBE(preflightProbe), PROBE(widthProbe),       PROBE(neighboursProbe),
        PROBE(questionsProbe), PROBE(inputsProbe),    PROBE(cacheProbe),       PROBE(decisionCacheProbe),
        PROBE(historyProbe),   PROBE(idleProbe),      PROBE(restartProbe),     PROBE(pinnedProbe),
        PROBE(loadProbe),      PROBE(forcedProbe),    PROBE(qualityProbe),     PROBE(prefillProbe),
    };
    return all;
}

std::vector<const Probe*> probesOf(const Study& study) {
    std::vector<const Probe*> chosen;
    for (const Probe* probe : probes()) {
        const bool replaced = !probe->suits(study) && std::ranges::any_of(probes(), [&](const Probe* other) {
            return other->name() == probe->name() && other->suits(study);
        });
        const bool asked =
            study.probes.empty() ? probe->isDefaultFor(study) : std::ranges::count(study.probes, probe->name()) > 0;
        if (!replaced && (asked || probe->isAlwaysIn(study)))
            chosen.push_back(probe);
    }
    return chosen;
}

std::vector<std::string> probesAt(const Study& study, const std::set<Probe::Size>& sizes) {
    std::vector<std::string> names;
    for (const Probe* probe : probesOf(study))
        if (probe->testsFactor() && probe->traits().acts == Probe::Acts::InItsRounds &&
            std::ranges::any_of(sizes, [&](Probe::Size size) { return probe->traits().sizes.contains(size); }))
            names.emplace_back(probe->name());
    return names;
}

const Probe::Traits& traitsOf(std::string_view probe, AnswerKind kind) {
    const auto fit = [&](const Probe* each) {
        return std::pair(each->name() == probe, each->traits().kinds.contains(kind));
    };
    return std::ranges::max(probes(), {}, fit)->traits();
}

bool actsOncePerStart(std::string_view factor) {
    return traitsOf(factor).acts == Probe::Acts::OncePerStart;
}

std::string_view probeThatShows(std::string_view factor) {
    return traitsOf(factor).acts == Probe::Acts::OnItsOwn ? probe::Repeat : factor;
}

} // namespace neartie
