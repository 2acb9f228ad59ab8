// The solo answers of several starts. It has no rounds of its own: every start has the same opening.
#include "probes/probe.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

class RestartProbe : public Probe {
public:
    std::string_view name() const override { return "restart"; }
    std::string_view factor() const override { return "a restart"; }

    std::optional<std::string> obstacle(const PlanContext& context) const override {
        if (!context.arm.launched())
            return "Neartie did not start this server, so it cannot restart it. Give the arm a `command`.";
        return std::nullopt;
    }

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds openings = evidence.answersOf("repeat", step::Opening);
        std::set<int> starts;
        std::map<int, std::map<int, AnswerIds>> whole;
        for (const int id : openings) {
            const int start = evidence.recording().roundOf(id).start;
            starts.insert(start);
            if (evidence.answer(id).whole())
                whole[evidence.answer(id).prompt][start].push_back(id);
        }
        if (starts.size() < 2 && evidence.study().starts < 2)
            return {{.name = "restart", .summary = "There is only one start. Set `starts` to 2 or more."}};
        if (starts.size() < 2)
            return judgeCells(evidence, name(), {}, Witness::Unknown, {});

        const auto firstSolo = [&](int id) -> std::optional<int> {
            const auto found = whole.find(evidence.answer(id).prompt);
            return found == whole.end() ? std::nullopt : evidence.solo(found->second.begin()->first, found->first);
        };
        const bool enough = std::ranges::all_of(whole, [](const auto& prompt) { return prompt.second.size() > 1; });
        Judgement judgement =
            judgeCells(evidence, name(), evidence.cells(name(), openings, firstSolo), Witness::Shown, {}, enough);
        // Starts are the trials here, so the bound that rounds would give does not hold.
        if (judgement.findings.verdict == Verdict::NoDifferenceSeen)
            judgement.findings.summary =
                fmt::format("No difference in {} from {}.", counted(openings.size(), "solo answer"),
                            counted(starts.size(), "start"));
        for (const auto& prompt : whole) {
            Groups& groups = judgement.strata.emplace_back();
            for (const auto& start : prompt.second)
                groups.push_back(start.second);
        }
        return judgement;
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& /*all*/) const override {
        // Starts of one era ran the same server, so only a difference between them is a restart's doing.
        std::map<int, int> eras;
        std::vector<std::string> changes;
        const Start* last = nullptr;
        for (int id = 0; id < std::ssize(evidence.recording().starts); ++id) {
            const Start& start = evidence.recording().starts[id];
            if (start.arm != evidence.index() || start.engine.empty())
                continue;
            if (const std::string change = last != nullptr ? changeBetween(*last, start) : ""; !change.empty())
                changes.push_back(change);
            eras[id] = static_cast<int>(changes.size());
            last = &start;
        }
        if (changes.empty())
            return;
        own.alerts.push_back(fmt::format("The server was not the same in every start: {} changed.", changes.front()));
        if (own.isCause() && (evidence.solosVary() || !differsWithinAnEra(evidence, eras))) {
            own.findings.status = FactorStatus::Suspect;
            own.findings.summary += " It cannot be told from that change of the server.";
        }
    }

private:
    /// A file that a server rewrites within a run is its own doing. After a pause it may be the user's.
    static std::string changeBetween(const Start& before, const Start& after) {
        const std::string program = "SHA-256 of " + Path(valueOf(after.facts, "Program")).filename().string();
        const bool resumed = !valueOf(after.facts, ResumedFact).empty();
        for (const auto& [name, value] : after.facts) {
            const bool watched = name == program || name == "Engine version" ||
                                 (resumed && (name.starts_with("SHA-256 of ") || name.starts_with("GPU") ||
                                              name == "CPU" || name == "Environment"));
            if (watched && value != valueOf(before.facts, name))
                return "\"" + name + "\"";
        }
        return {};
    }

    static bool differsWithinAnEra(const ArmEvidence& evidence, const std::map<int, int>& eras) {
        std::map<std::pair<int, int>, int> states;
        return std::ranges::any_of(evidence.answersOf("repeat", step::Opening), [&](int id) {
            const auto era = eras.find(evidence.recording().roundOf(id).start);
            const std::optional<int> state = evidence.marks(id).state;
            return state && era != eras.end() &&
                   states.try_emplace({era->second, evidence.answer(id).prompt}, *state).first->second != *state;
        });
    }
};

} // namespace

const Probe& restartProbe() {
    static const RestartProbe probe;
    return probe;
}

} // namespace neartie
