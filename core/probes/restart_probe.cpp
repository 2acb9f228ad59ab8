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
};

} // namespace

const Probe& restartProbe() {
    static const RestartProbe probe;
    return probe;
}

} // namespace neartie
