// Many answers to the prompt, under sustained and mixed traffic.
#include "probes/background.h"
#include "probes/probe.h"

#include "base/random.h"
#include "base/text.h"
#include "model/filler.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

class LoadProbe : public Probe {
public:
    std::string_view name() const override { return "load"; }
    std::string_view factor() const override { return {}; }
    std::optional<std::string> obstacle(const PlanContext& context) const override { return needsText(context); }
    bool isImpliedBy(const Study& study) const override { return study.load.has_value(); }

    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        const LoadSettings load = context.study.load.value_or(LoadSettings());
        const auto upTo = [&](std::int64_t done) { return load.answers * done / context.study.rounds; };
        const std::int64_t answers = upTo(repetition + 1) - upTo(repetition);
        if (answers == 0)
            return {};
        Random random(context.seed, fmt::format("load {} {}", prompt, repetition));
        const auto maxTokens = static_cast<std::size_t>(context.study.requestFor(context.arm).maxTokens);
        PlannedRound round = roundOfCopies("load", "mixed traffic", prompt, repetition, static_cast<int>(answers));
        for (std::int64_t other = 0; other < (answers + 1) / 2; ++other) {
            const Prompt content = load.prompts.empty()
                                       ? Prompt{.text = fillerText(2 + random.below(60), random.next()) + "\nGo on."}
                                       : load.prompts[random.below(load.prompts.size())];
            round.requests.push_back(backgroundRequest(prompt, content, static_cast<int>(1 + random.below(maxTokens))));
        }
        random.shuffle(round.requests);
        round.concurrency = load.concurrency;
        return {round};
    }

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds ids = evidence.answersOf(name());
        std::vector<Cell> cells = evidence.cells(name(), ids);
        auto [witness, caveat] = witnessOverlap(cells);
        Judgement judgement =
            judgeCells(evidence, name(), std::move(cells), witness, std::move(caveat), haveSolos(evidence, ids));
        const auto most = std::ranges::max_element(judgement.cells, {}, &Cell::texts);
        if (judgement.differs() && most->commonestText.of > 0)
            judgement.findings.summary = fmt::format(
                "{} and at least {} in {} to prompt {}; the commonest text in {}. {}", counted(most->texts, "text"),
                counted(most->states, "state"), counted(most->commonestText.of, "answer"), most->prompt,
                grouped(most->commonestText.count), judgement.findings.summary);
        return judgement;
    }
};

} // namespace

const Probe& loadProbe() {
    static const LoadProbe probe;
    return probe;
}

} // namespace neartie
