#include "probes/probe.h"

#include <algorithm>

namespace neartie {

const std::vector<const Probe*>& probes() {
    static const std::vector<const Probe*> all{&repeatProbe(),     &warmUpProbe(), &preflightProbe(), &widthProbe(),
                                               &neighboursProbe(), &cacheProbe(),  &historyProbe(),   &restartProbe(),
                                               &pinnedProbe(),     &loadProbe(),   &forcedProbe()};
    return all;
}

const Probe* findProbe(std::string_view name) {
    const auto found = std::ranges::find(probes(), name, &Probe::name);
    return found == probes().end() ? nullptr : *found;
}

std::vector<const Probe*> probesOf(const Study& study) {
    const bool restarts = std::ranges::any_of(study.arms, [&](const Arm& arm) { return study.startsFor(arm) > 1; });
    std::vector<const Probe*> chosen;
    for (const Probe* probe : probes()) {
        for (const Probe* instead : {&questionsProbe(), &firstReadProbe()})
            probe = study.decides() && instead->name() == probe->name() ? instead : probe;
        const bool asked = study.probes.empty() ? probe->isImpliedBy(study)
                                                : std::ranges::find(study.probes, probe->name()) != study.probes.end();
        // A difference among solo answers counts whether or not it was asked about.
        if (asked || probe == &repeatProbe() || !probe->listed() || (probe == &restartProbe() && restarts))
            chosen.push_back(probe);
    }
    return chosen;
}

} // namespace neartie
