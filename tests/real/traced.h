#pragma once

#include "search/trace_run.h"
#include "store/recording_file.h"
#include "support/measure.h"

#include <gtest/gtest.h>

namespace neartie::test {

/// The trace of a run's smallest case under one cause, or of its first.
struct Traced {
    Traced(const Study& study, const Measured& run, const std::string& cause = {})
        : Traced(study, run, pairUnder(cause, run)) {}

    Traced(const Study& study, const Measured& run, const PairToTrace& asked) {
        RunObserver nobody;
        id = tracePair(study, run.file, asked, nobody, {});
        const Recording recording = RecordingFile(run.file).load();
        findings = analyse(recording);
        found = findings.traces.at(id);
        text = textOf(recording, findings).traces.at(id);
        std::cout << text.headline << "\n" << text.detail << "\n" << text.evidence << "\n";
    }

    static PairToTrace pairUnder(const std::string& cause, const Measured& run) {
        const std::vector<PairToTrace> pairs = pairsToTrace(run.recording, run.findings);
        const auto asked =
            std::ranges::find_if(pairs, [&](const PairToTrace& each) { return cause.empty() || each.cause == cause; });
        return pairs.at(asked - pairs.begin());
    }

    TraceId id{};
    Findings findings;
    TraceFindings found;
    TraceText text;
};

} // namespace neartie::test
