#include "analysis/arm_comparison.h"

#include "base/text.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace neartie {
namespace {

struct Solos {
    std::map<int, AnswerIds> byPrompt;
    std::set<int> starts;
    bool repeats = true;
    bool failures = false;
};

Solos solosOf(const ArmEvidence& evidence) {
    Solos solos;
    for (const int id : evidence.solos()) {
        if (!evidence.answer(id).whole()) {
            solos.failures = true;
            continue;
        }
        AnswerIds& ids = solos.byPrompt[evidence.answer(id).prompt];
        ids.push_back(id);
        solos.repeats = solos.repeats && evidence.marks(id).state == evidence.marks(ids.front()).state;
        solos.starts.insert(evidence.recording().roundOf(id).start);
    }
    return solos;
}

bool readPromptsDifferently(const ArmEvidence& control, const ArmEvidence& arm) {
    if (control.solos().empty() || arm.solos().empty())
        return false;
    const int a = control.solos().front();
    const int b = arm.solos().front();
    const std::string ofA = valueOf(control.recording().startOf(a).facts, PromptTokensFact);
    const std::string ofB = valueOf(control.recording().startOf(b).facts, PromptTokensFact);
    const auto countA = control.answer(a).counts.promptTokens;
    const auto countB = control.answer(b).counts.promptTokens;
    return (!ofA.empty() && !ofB.empty() && ofA != ofB) || (countA && countB && countA != countB);
}

ArmComparison compareWithControl(const ArmEvidence& control, const ArmEvidence& arm) {
    ArmComparison result{.arm = arm.index(), .control = control.index()};
    const Solos ofControl = solosOf(control);
    const Solos ofArm = solosOf(arm);
    if (!ofControl.repeats || !ofArm.repeats) {
        result.summary = "An arm's solo answers vary, so the two cannot be compared by their bits.";
        return result;
    }
    std::size_t compared = 0;
    std::size_t differing = 0;
    std::pair<int, double> best{-1, 0};
    for (const auto& [prompt, ids] : ofArm.byPrompt) {
        if (ids.size() < 2 || !ofControl.byPrompt.contains(prompt) || ofControl.byPrompt.at(prompt).size() < 2)
            continue;
        const int base = ofControl.byPrompt.at(prompt).front();
        const Comparison& against = arm.compare(base, ids.front());
        ++compared;
        differing += against.differs() ? 1 : 0;
        if (tellingRank(against) > best) {
            best = tellingRank(against);
            result.telling = pairAt(base, ids.front(), against);
        }
    }
    const std::size_t starts = std::min(ofControl.starts.size(), ofArm.starts.size());
    const std::string basis = counted(starts, "start") + (starts == 1 ? " each; restarts were not excluded" : " each");
    if (differing > 0) {
        result.verdict = Verdict::Differs;
        result.summary = fmt::format("Each repeats alone; they disagree on {} of {} ({}).", differing,
                                     counted(compared, "prompt"), basis);
    } else if (compared < arm.study().prompts.size() || ofControl.failures || ofArm.failures) {
        result.summary = "Too few whole solo answers to compare.";
    } else {
        result.verdict = Verdict::NoDifferenceSeen;
        result.summary = fmt::format("No difference in solo answers to {} ({}).", counted(compared, "prompt"), basis);
    }
    return result;
}

} // namespace

std::vector<ArmComparison> compareArms(std::span<const ArmEvidence> arms) {
    std::vector<ArmComparison> comparisons;
    for (std::size_t index = 1; index < arms.size(); ++index)
        if (arms[index].arm().compare && arms.front().arm().compare) {
            comparisons.push_back(compareWithControl(arms.front(), arms[index]));
            if (readPromptsDifferently(arms.front(), arms[index]))
                comparisons.back().summary +=
                    " The two template or tokenise the prompts differently, so the model is not asked the same.";
        }
    return comparisons;
}

} // namespace neartie
