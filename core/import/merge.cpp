#include "import/merge.h"

#include "base/error.h"
#include "base/text.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace neartie {
namespace {

void addFirstArm(const Recording& from, Recording& merged) {
    const RequestSettings request = from.study.requestFor(from.study.arms.front());
    Arm arm = from.study.arms.front();
    arm.request = {request.maxTokens, request.topLogprobs, request.timeoutSeconds, request.stream,
                   request.chat,      request.temperature, request.seed,           request.extra};
    arm.widths = from.study.widthsFor(arm);
    arm.compare = true;
    for (const Probe* probe : probesOf(from.study))
        if (probe->listed() && std::ranges::find(merged.study.probes, probe->name()) == merged.study.probes.end())
            merged.study.probes.emplace_back(probe->name());
    merged.study.starts = std::max(merged.study.starts, from.study.starts);
    merged.versions.method = std::min(merged.versions.method, from.versions.method);
    if (from.status != Status::Finished)
        merged.status = from.status;

    std::map<StartId, StartId> starts;
    for (const StartId id : from.starts.ids()) {
        if (from.starts[id].arm == ControlArm) {
            starts[id] = merged.starts.nextId();
            merged.starts.emplace_back(from.starts[id]).arm = idAt<ArmId>(merged.study.arms.size());
        }
    }
    merged.study.arms.push_back(std::move(arm));
    // What an investigation found, it mostly found with prompts of its own. Those stay, though only one arm has them. A
    // prompt's company is named by places in its own study, so such a prompt cannot.
    std::vector<Prompt>& shared = merged.study.prompts;
    for (const Prompt& prompt : from.study.prompts)
        if (prompt.wasAdded() && !prompt.company && std::ranges::count(shared, prompt) == 0)
            shared.push_back(prompt);
    if (from.study.investigation)
        merged.study.investigation = from.study.investigation;
    IdVector<PromptId, PromptId> places;
    for (const Prompt& prompt : from.study.prompts)
        places.push_back(idAt<PromptId>(std::ranges::find(shared, prompt) - shared.begin()));
    for (Round round : from.rounds) {
        round.prompt = places[round.prompt];
        const auto isShared = [&](AnswerId id) { return places[from.answers[id].prompt] < std::ssize(shared); };
        if (!starts.contains(round.start) || round.prompt == std::ssize(shared) ||
            !std::ranges::all_of(round.answers, isShared))
            continue;
        round.start = starts[round.start];
        for (AnswerId& id : round.answers) {
            const AnswerId original = std::exchange(id, merged.answers.nextId());
            RecordedAnswer& answer = merged.answers.emplace_back(from.answers[original]);
            answer.round = merged.rounds.nextId();
            answer.prompt = places[answer.prompt];
        }
        merged.rounds.push_back(std::move(round));
    }
}

} // namespace

Recording mergeFirstArms(const Recording& control, const std::string& controlName, const Recording& other,
                         const std::string& otherName) {
    if (control.saved || other.saved)
        throw Error("A recording of saved replies has no prompts to match. Give all the replies to neartie diff.");
    Recording merged{.study = {.name = fmt::format("{} against {}", otherName, controlName),
                               .starts = 1,
                               .request = control.study.request},
                     .seed = control.seed,
                     .status = Status::Finished,
                     .neartieVersion = control.neartieVersion,
                     .merged = true};
    merged.study.quality = control.study.quality;
    merged.study.quality.maxKl = other.study.quality.maxKl;
    for (const Recording* each : {&control, &other})
        for (const std::string& sentence : each->study.workload.leftOut)
            if (std::vector<std::string>& leftOut = merged.study.workload.leftOut;
                std::ranges::count(leftOut, sentence) == 0)
                leftOut.push_back(sentence);
    merged.study.forcedText = control.study.forcedText.empty() ? other.study.forcedText : control.study.forcedText;
    merged.study.request.extra.clear();
    merged.study.request.seed.reset();
    std::vector<Prompt>& shared = merged.study.prompts;
    for (const Prompt& prompt : control.study.prompts)
        if (!prompt.wasAdded() && std::ranges::count(other.study.prompts, prompt) > 0 &&
            std::ranges::count(shared, prompt) == 0)
            shared.push_back(prompt);
    if (shared.empty() || control.study.arms.empty() || other.study.arms.empty())
        throw Error(
            fmt::format("{} and {} have no prompt in common, so nothing can be compared. Record both from one study.",
                        controlName, otherName));
    if (const std::size_t most = std::max(control.study.givenPrompts().size(), other.study.givenPrompts().size());
        shared.size() < most)
        merged.error = fmt::format("Only {} of {} are in both recordings, and the rest are left out.", shared.size(),
                                   counted(most, "prompt"));
    merged.promptsLeftOut = std::ranges::count_if(control.study.prompts, [&](const Prompt& prompt) {
        return !prompt.wasAdded() && std::ranges::count(shared, prompt) == 0;
    });
    addFirstArm(control, merged);
    addFirstArm(other, merged);
    if (std::vector<Arm>& arms = merged.study.arms; arms[0].name == arms[1].name) {
        arms[0].name += fmt::format(" ({})", controlName);
        arms[1].name += fmt::format(" ({})", otherName == controlName ? "again" : otherName);
    }
    return merged;
}

} // namespace neartie
