#include "analysis/tries.h"

#include "base/text.h"
#include "model/variations.h"
#include "observation/freshness.h"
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
        for (const ArmId arm : recording.study.armIds())
            m_replayed.merge(replayedAnswers(recording, arm));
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
                {round.repetition, {.prompt = m_recording.study.prompts[round.prompt], .width = round.aim.width}});
            m_found.tries.back().asked = round.aim.width;
            m_found.tries.back().settings.takeSwitches(
                m_recording.study.arms[m_recording.starts[round.start].arm].switches);
        }
        return m_found.tries.back();
    }

    void readCopies(const Round& round, AnswerId solo, Try& own) {
        own.settings.cached = round.step == step::WarmRead;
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
            own.evidence = std::min(own.evidence, against.evidence);
            own.lacksLogprobs =
                own.lacksLogprobs || (answer.whole() && against.positionsCompared < answer.payload->size());
            if (answer.whole() || against.differs()) {
                own.differing.add(against.differs());
                own.textChanged.add(against.firstChar.has_value());
            }
            pairs.emplace_back(pairAt(solo, id, against));
        }
        const auto isWhole = [&](AnswerId id) { return m_recording.answers[id].whole(); };
        own.isWhole = isWhole(solo) && std::ranges::count_if(own.copies, isWhole) == own.settings.width;
        if (own.isWhole)
            own.doubts = doubtsAbout(round, solo);
        own.pair = pairs.empty() ? own.pair : m_comparer.clearestOf(pairs);
        m_found.findings.arms[m_recording.starts[round.start].arm].cells.push_back(
            {.probe = probe::Width, .prompt = round.prompt, .width = round.width, .answers = own.copies});
    }

    std::set<Try::Doubt> doubtsAbout(const Round& round, AnswerId solo) const {
        std::set<Try::Doubt> doubts;
        const auto doubtIf = [&](bool applies, Try::Doubt doubt) {
            if (applies)
                doubts.insert(doubt);
        };
        for (const AnswerId id : round.answers) {
            const RecordedAnswer& answer = m_recording.answers[id];
            doubtIf(m_replayed.contains(id) || m_replayed.contains(solo), Try::Doubt::Replayed);
            doubtIf(answer.background && answer.failed(), Try::Doubt::NeighbourFailed);
            doubtIf(!answer.background && round.step == step::WarmRead &&
                        answer.counts.reusedTokens <= m_recording.answers[solo].counts.reusedTokens.value_or(0),
                    Try::Doubt::CacheHitNotShown);
        }
        if (const std::optional<int> reached = widthReached(m_recording, round); round.width > 1 && reached <= 1)
            doubts.insert(reached ? Try::Doubt::TookTurns : Try::Doubt::OverlapNotShown);
        const RoundId ofSolo = m_recording.answers[solo].round;
        if (const Round& before = m_recording.rounds[RoundId{std::max(ofSolo - 1, 0)}]; before.start == round.start)
            doubtIf(!std::ranges::all_of(before.answers, [&](AnswerId id) { return m_recording.answers[id].whole(); }),
                    Try::Doubt::SoloMayHaveShared);
        return doubts;
    }

    const Recording& m_recording;
    std::set<AnswerId> m_replayed;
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

Verdict looksLike(const Try& tried) {
    return tried.differing.count > 0               ? Verdict::Differs
           : tried.isWhole && tried.doubts.empty() ? Verdict::NoDifferenceSeen
                                                   : Verdict::Inconclusive;
}

Try pooledWithItsLike(const TriesFindings& found, const Try& own) {
    const auto showsSomething = [](const Try& each) { return looksLike(each) != Verdict::Inconclusive; };
    const auto sum = [](Share a, Share b) { return Share{a.count + b.count, a.of + b.of}; };
    std::optional<Try> pool;
    for (const Try& each : found.tries) {
        if (each.settings != own.settings || !showsSomething(each))
            continue;
        if (!pool) {
            pool = each;
            continue;
        }
        if (std::pair(each.textChanged.count > 0, each.differing.count > 0) >
            std::pair(pool->textChanged.count > 0, pool->differing.count > 0))
            pool->pair = each.pair;
        pool->asked += each.asked;
        pool->differing = sum(pool->differing, each.differing);
        pool->textChanged = sum(pool->textChanged, each.textChanged);
        pool->failed += each.failed;
        pool->isWhole = pool->isWhole && each.isWhole;
        pool->evidence = std::min(pool->evidence, each.evidence);
        pool->lacksLogprobs = pool->lacksLogprobs || each.lacksLogprobs;
    }
    return pool && (showsSomething(own) || pool->differing.count > 0) ? *pool : own;
}

} // namespace neartie
