// Whether the solo answers follow the clock: each state lasts a while, and never returns once it has been left. A date
// or a time in a chat template does that, and so does a model that is replaced. It sends nothing of its own.
#include "probes/probe.h"

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

/// So many equal answers on both sides of a change make it a lasting one.
constexpr std::size_t LastingAnswers = 4;

/// Answers in a row that have the same state.
struct Stretch {
    int state = 0;
    AnswerIds answers;
};

class TimeProbe : public Probe {
public:
    TimeProbe()
        : Probe({.name = probe::Time,
                 .words = {"As time passes", "Looks for solo answers that change and never change back.", "the time"},
                 .listed = false,
                 .acts = Acts::OnItsOwn,
                 .shrinks = false}) {}

    Observation observe(const ArmEvidence& evidence) const override {
        if (!evidence.solosVary())
            return {};
        remark::FollowsClock found;
        Share inStretches;
        std::optional<Pair> lasting;
        std::optional<Pair> any;
        for (const auto& [prompt, answers] : evidence.answersInSoloStates()) {
            const std::vector<Stretch> stretches = stretchesOf(evidence, answers);
            if (stretches.empty())
                return {};
            for (std::size_t index = 0; index < stretches.size(); ++index) {
                const AnswerIds& after = stretches[index].answers;
                inStretches = {inStretches.count + (after.size() > 1 ? after.size() : 0),
                               inStretches.of + after.size()};
                if (index == 0 || evidence.roundOf(stretches[index - 1].answers.back()).start !=
                                      evidence.roundOf(after.front()).start)
                    continue;
                const AnswerIds& before = stretches[index - 1].answers;
                any = pairAt(before.back(), after.front(), evidence.compare(before.back(), after.front()));
                found.afterCalls = found.afterCalls || mayFollowCalls(evidence, *any);
                lasting = std::min(before.size(), after.size()) >= LastingAnswers ? any : lasting;
            }
            found.changes = std::max(found.changes, stretches.size() - 1);
        }
        // Noise that never gives the same answer twice never returns either. A clock differs from it in that more than
        // two thirds of the answers lie in stretches of several.
        if (!any ||
            (!lasting && inStretches.count * 3 <= inStretches.of * 2 && !copiesAgreeOnlyWithEachOther(evidence)))
            return {};

        found.lasting = lasting.has_value();
        Observation seen{{.verdict = Verdict::Differs, .clearestPair = lasting ? lasting : any}};
        seen.clues = cluesWhere({{Clue::Unconfirmed, !lasting || found.afterCalls}});
        seen.remarks.emplace_back(found);
        seen.mayExplain = [&evidence](const Pair& pair) { return !liesBetweenEqualSolos(evidence, pair); };
        return seen;
    }

private:
    /// Calls go with the workload's own rounds, and with those of a prompt that has company.
    static bool mayFollowCalls(const ArmEvidence& evidence, const Pair& change) {
        const Recording& recording = evidence.recording();
        const auto rounds = std::span(recording.rounds).first(evidence.answer(change.b).round + 1);
        return !recording.study.workload.calls.empty() &&
               std::ranges::any_of(
                   rounds.subspan(std::min<std::size_t>(evidence.answer(change.a).round, rounds.size())),
                   [&](const Round& round) {
                       return round.probe == probe::AsSent || recording.study.prompts[round.prompt].company;
                   });
    }

    /// Empty if a state returns.
    static std::vector<Stretch> stretchesOf(const ArmEvidence& evidence, AnswerIds answers) {
        // The copies of a round that spans a change arrive in any order, so they are put in the order of their states.
        std::map<int, AnswerId> firstIn;
        for (const AnswerId id : answers)
            firstIn.try_emplace(*evidence.stateOf(id), id);
        std::ranges::stable_sort(answers, {}, [&](AnswerId id) {
            return std::pair(evidence.answer(id).round, firstIn[*evidence.stateOf(id)]);
        });

        std::vector<Stretch> stretches;
        for (const AnswerId id : answers) {
            if (stretches.empty() || stretches.back().state != evidence.stateOf(id))
                stretches.push_back({*evidence.stateOf(id)});
            stretches.back().answers.push_back(id);
        }
        return stretches.size() == firstIn.size() ? stretches : std::vector<Stretch>();
    }

    /// A clock that ticks faster than answers come gives each solo answer a new state. But copies that are released at
    /// once read the same time, so most such rounds agree within themselves, each in a state of its own.
    static bool copiesAgreeOnlyWithEachOther(const ArmEvidence& evidence) {
        std::map<RoundId, std::set<std::pair<PromptId, int>>> rounds;
        for (const AnswerId id : evidence.whole(evidence.answersAt(step::AtOnce)))
            rounds[evidence.answer(id).round].emplace(evidence.answer(id).prompt, *evidence.stateOf(id));
        std::set<std::pair<PromptId, int>> states;
        for (const auto& round : rounds)
            if (round.second.size() == 1)
                states.insert(*round.second.begin());
        return states.size() >= 2 && states.size() * 2 >= rounds.size();
    }

    /// Whether the clock stood still while this difference arose: the solo answers before and after it are equal, and
    /// the answer is not simply in their state.
    static bool liesBetweenEqualSolos(const ArmEvidence& evidence, const Pair& pair) {
        const bool againstSolo = evidence.roundOf(pair.a).isSolo();
        const AnswerId first = againstSolo ? pair.b : std::min(pair.a, pair.b);
        const AnswerId last = againstSolo ? pair.b : std::max(pair.a, pair.b);
        const AnswerIds& solos = evidence.solosFor(pair.b);
        const auto before = std::ranges::lower_bound(solos, first);
        const auto after = std::ranges::upper_bound(solos, last);
        if (before == solos.begin() || after == solos.end() ||
            evidence.stateOf(*(before - 1)) != evidence.stateOf(*after))
            return false;
        return !againstSolo || evidence.compare(*after, pair.b).differs();
    }
};

} // namespace

const Probe& timeProbe() {
    static const TimeProbe probe;
    return probe;
}

} // namespace neartie
