#include "lessons/lessons.h"

#include "evidence/float_bits.h"
#include "import/study_file.h"

#include <map>

namespace neartie {
namespace {

Study oneLabArm(const std::string& probe, const std::vector<std::string>& flags) {
    Study study = demoStudy();
    study.probes = {probe};
    study.starts = 1;
    study.rounds = 1;
    study.request.maxTokens = 28;
    study.arms = {{.name = "lab", .command = {"neartie-lab", "--port", "{port}", "--step-ms", "1"}}};
    study.arms[0].command.insert(study.arms[0].command.end(), flags.begin(), flags.end());
    return study;
}

} // namespace

std::vector<Pair> runnerUpForks(const Recording& recording, const Findings& findings) {
    std::map<std::size_t, Pair> byPosition;
    for (const AnswerId id : findings.answers.ids()) {
        const AnswerFindings& found = findings.answers[id];
        if (!found.baseline || !found.against.fork)
            continue;
        const std::size_t fork = *found.against.fork;
        const Payload& solo = recording.payloadOf(*found.baseline);
        const Payload& other = recording.payloadOf(id);
        if (fork < std::min(solo.size(), other.size()) && solo.top(fork).size() > 1 &&
            sameToken(solo, solo.top(fork)[1], other, other.chosen(fork)))
            byPosition.try_emplace(fork, Pair{*found.baseline, id, fork});
    }
    std::vector<Pair> pairs;
    pairs.reserve(byPosition.size());
    for (const auto& entry : byPosition)
        pairs.push_back(entry.second);
    return pairs;
}

std::optional<Pair> sameTextOtherBits(const Findings& findings) {
    for (const AnswerId id : findings.answers.ids())
        if (const AnswerFindings& found = findings.answers[id];
            found.baseline && found.against.relation == Relation::LogprobsDiffer)
            return Pair{*found.baseline, id, found.against.firstBit.value_or(0)};
    return std::nullopt;
}

std::vector<double> topAfterDrift(const Payload& payload, std::size_t position, double drift, bool bf16) {
    std::vector<double> values;
    for (const Entry& entry : payload.top(position)) {
        const double moved = entry.logprob.value() + (values.empty() ? -drift : values.size() == 1 ? drift : 0);
        values.push_back(bf16 ? roundedToBf16(static_cast<float>(moved) + AssumedLogit) - AssumedLogit : moved);
    }
    return values;
}

Study labWidthStudy(int width, bool batchInvariant) {
    Study study =
        oneLabArm(width > 1 ? probe::Width : probe::Repeat,
                  batchInvariant ? std::vector<std::string>{"--batch-invariant"} : std::vector<std::string>());
    study.widths = {width};
    return study;
}

Study labBugStudy() {
    return oneLabArm(probe::History, {"--batch-invariant", "--stale-slot"});
}

} // namespace neartie
