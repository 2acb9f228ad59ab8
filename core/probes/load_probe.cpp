// Many answers to the prompt, under sustained and mixed traffic.
#include "base/random.h"
#include "model/filler.h"
#include "probes/background.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

class LoadProbe : public Probe {
public:
    LoadProbe()
        : Probe({.name = probe::Load,
                 .words = {"Under load", "Sends the request hundreds of times, among other traffic."},
                 .role = Role::OnlyMeasures,
                 .kinds = {AnswerKind::Tokens, AnswerKind::Vectors}}) {}

    bool isDefaultFor(const Study& study) const override { return study.load.has_value(); }

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        const LoadSettings load = context.study.load.value_or(LoadSettings());
        const auto upTo = [&](std::int64_t done) { return load.answers * done / context.study.rounds; };
        const std::int64_t answers = upTo(repetition + 1) - upTo(repetition);
        if (answers == 0)
            return {};

        Random random(context.seed, fmt::format("load {} {}", int{prompt}, repetition));
        const auto maxTokens = static_cast<std::size_t>(context.maxTokens(prompt));
        PlannedRound round = roundOfCopies(name(), "mixed traffic", prompt, repetition, static_cast<int>(answers));
        for (std::int64_t other = 0; other < (answers + 1) / 2; ++other) {
            const Prompt content = load.prompts.empty()
                                       ? Prompt{.text = fillerText(2 + random.below(60), random.next()) + "\nGo on."}
                                       : load.prompts[random.below(load.prompts.size())];
            round.requests.push_back(backgroundRequest(content, static_cast<int>(1 + random.below(maxTokens))));
        }
        random.shuffle(round.requests);
        round.concurrency = load.concurrency;
        return {round};
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds ids = evidence.answersOf(name());
        const Cells cells = cellsOf(evidence, name(), ids);
        Observation seen = observeCells(evidence, cells, witnessOverlap(evidence, cells), evidence.haveSolos(ids));
        const auto most = std::ranges::max_element(cells, {}, &Cell::texts);
        if (seen.differs() && most->commonestText.of > 0)
            seen.details.emplace_back(remark::Variety{most->prompt, most->texts, most->states, most->commonestText});
        return seen;
    }
};

} // namespace

const Probe& loadProbe() {
    static const LoadProbe probe;
    return probe;
}

} // namespace neartie
