#include "analysis/tries.h"

#include "base/text.h"
#include "model/variations.h"
#include "observation/witnesses.h"

namespace neartie {
namespace {

class TryReader {
public:
    explicit TryReader(const Recording& recording) : m_recording(recording), m_comparer(recording) {
        for (const std::optional<int>& state : numberStates(recording))
            m_found.findings.answers.push_back({state});
        for (const Arm& arm : recording.study.arms)
            m_found.findings.arms.push_back({.name = arm.name});
    }

    TriesFindings read() && {
        for (const Round& round : m_recording.rounds) {
            if (round.step == step::Rejected || round.step == step::Priming)
                continue;
            Try& own = tryOf(round);
            std::optional<AnswerId>& solo = m_solos[{round.start, round.prompt}];
            if (round.isSolo() && !round.answers.empty()) {
                solo = round.answers.front();
                own.failed += m_recording.answers[*solo].failed() ? 1 : 0;
            }
            if (solo)
                own.pair = Pair{*solo, *solo};
            if (solo && !round.isSolo())
                readCopies(round, *solo, own);
        }
        std::erase_if(m_found.tries, [](const Try& each) { return !each.pair; });
        return std::move(m_found);
    }

private:
    Try& tryOf(const Round& round) {
        if (m_found.tries.empty() || m_found.tries.back().number != round.repetition) {
            m_found.tries.push_back(
                {round.repetition, {.prompt = m_recording.study.prompts[round.prompt], .width = 1}});
            m_found.tries.back().settings.takeSwitches(
                m_recording.study.arms[m_recording.starts[round.start].arm].switches);
        }
        return m_found.tries.back();
    }

    void readCopies(const Round& round, AnswerId solo, Try& own) {
        own.settings.cached = round.step == step::WarmRead;
        own.settings.width = round.aim.width;
        own.settings.besideNeighbour = round.width > round.aim.width;
        std::vector<std::optional<Pair>> pairs;
        for (const AnswerId id : round.answers) {
            const RecordedAnswer& answer = m_recording.answers[id];
            if (answer.background)
                continue;
            const Comparison& against = m_comparer(solo, id);
            m_found.findings.answers[id].baseline = solo;
            m_found.findings.answers[id].against = against;
            own.copies.push_back(id);
            own.failed += answer.failed() ? 1 : 0;
            own.missedCache = own.missedCache || (own.settings.cached && answer.counts.reusedTokens == 0);
            if (answer.whole() || against.differs()) {
                own.differing.add(against.differs());
                own.textChanged.add(against.firstChar.has_value());
            }
            pairs.emplace_back(pairAt(solo, id, against));
        }
        const auto isWhole = [&](AnswerId id) { return m_recording.answers[id].whole(); };
        own.isWhole = isWhole(solo) && std::ranges::count_if(own.copies, isWhole) == own.settings.width;
        own.tookTurns = own.isWhole && round.width > 1 && widthReached(m_recording, round) == 1;
        own.pair = pairs.empty() ? own.pair : m_comparer.clearestOf(pairs);
        m_found.findings.arms[m_recording.starts[round.start].arm].cells.push_back(
            {.probe = probe::Width, .prompt = round.prompt, .width = round.width, .answers = own.copies});
    }

    const Recording& m_recording;
    Comparer m_comparer;
    TriesFindings m_found;
    std::map<std::pair<StartId, PromptId>, std::optional<AnswerId>> m_solos;
};

} // namespace

std::vector<std::string> BenchSettings::switches() const {
    std::vector<std::string> all;
    if (invariant)
        all.emplace_back(InvariantSwitch);
    if (!trim(flags).empty())
        all.emplace_back(trim(flags));
    return all;
}

void BenchSettings::takeSwitches(std::vector<std::string> switches) {
    invariant = std::erase(switches, InvariantSwitch) > 0;
    flags = join(switches, " ");
}

TriesFindings analyseTries(const Recording& recording) {
    return TryReader(recording).read();
}

} // namespace neartie
