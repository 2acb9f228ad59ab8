#include "import/saved_replies.h"

#include "base/error.h"
#include "base/text.h"
#include "import/reply_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace neartie {
namespace {

/// An editor ends a file with a line break that the answer did not have.
void forgiveFinalLineBreak(std::vector<ReplyFile>& files) {
    const auto body = std::ranges::find(files, false, &ReplyFile::plainText);
    if (body == files.end() || body->items.front().answer.payload->text().ends_with('\n'))
        return;
    for (ReplyFile& file : files) {
        if (PayloadPtr& payload = file.items.front().answer.payload; file.plainText && payload->text().ends_with('\n'))
            payload =
                std::make_shared<const Payload>(Tokens(), payload->text().substr(0, payload->text().size() - 1), "");
    }
}

/// Every file gets an answer to every prompt, in the order of the prompts.
AnswerId savedAnswer(const Study& study, ArmId file, PromptId prompt) {
    return idAt<AnswerId>(file * study.prompts.size() + prompt);
}

Recording recordingOf(std::span<const Path> paths, const std::vector<ReplyFile>& files) {
    Recording recording{
        .study = {.name = "saved replies", .starts = 1, .widths = {1}}, .status = Status::Finished, .saved = true};
    std::map<std::string, PromptId> prompts;
    for (const ReplyFile& file : files)
        for (const ReplyFile::Item& item : file.items)
            if (prompts.try_emplace(item.id, idAt<PromptId>(prompts.size())).second)
                recording.study.prompts.push_back({.text = item.id.empty() ? "(not in the replies)" : item.id});
    for (const ArmId arm : IdRange<ArmId>(files.size())) {
        const auto sameName = [&](const Path& path) { return path.filename() == paths[arm].filename(); };
        recording.study.arms.push_back(
            {.name = (std::ranges::count_if(paths, sameName) > 1 ? paths[arm] : paths[arm].filename()).string()});
        const StartId start = recording.starts.nextId();
        recording.starts.push_back({.arm = arm, .status = Status::Finished, .engine = files[arm].form});
        for (const PromptId prompt : recording.study.promptIds()) {
            const RoundId round = recording.rounds.nextId();
            recording.rounds.push_back({.start = start,
                                        .probe = "saved",
                                        .prompt = prompt,
                                        .finished = true,
                                        .answers = {recording.answers.nextId()}});
            recording.answers.push_back({{.error = "the file has no such reply"}, round, 0, prompt});
        }
        for (const ReplyFile::Item& item : files[arm].items)
            static_cast<Answer&>(recording.answers[savedAnswer(recording.study, arm, prompts.at(item.id))]) =
                item.answer;
    }
    return recording;
}

/// Between shapes, a state is the answers that agree on what they share.
void numberSavedStates(const Recording& recording, Findings& findings) {
    for (const PromptId prompt : recording.study.promptIds()) {
        std::vector<AnswerIds> states;
        for (const ArmId file : recording.study.armIds()) {
            const AnswerId id = savedAnswer(recording.study, file, prompt);
            const auto against = [&](AnswerId other) {
                return compare(recording.payloadOf(other), recording.payloadOf(id),
                               optionsBetween(recording, other, id));
            };
            const auto agrees = [&](AnswerId other) { return against(other).relation == Relation::Identical; };
            AnswerFindings& found = findings.answers[id];
            found.baseline = savedAnswer(recording.study, ControlArm, prompt);
            found.against = against(*found.baseline);
            if (!recording.answers[id].whole())
                continue;
            const auto own = std::ranges::find_if(
                states, [&](const AnswerIds& state) { return std::ranges::all_of(state, agrees); });
            found.state = own - states.begin();
            (own == states.end() ? states.emplace_back() : *own).push_back(id);
        }
    }
}

ArmComparison compareFile(const Recording& recording, const Findings& findings, ArmId file) {
    ArmComparison result{
        .arm = file, .verdict = Verdict::NoDifferenceSeen, .basis = ArmComparison::Basis::SavedReplies};
    for (const PromptId prompt : recording.study.promptIds()) {
        const AnswerId id = savedAnswer(recording.study, file, prompt);
        const AnswerFindings& found = findings.answers[id];
        result.pairs.push_back(pairAt(*found.baseline, id, found.against));
        result.promptsDiffering.add(found.against.differs());
        if (found.against.relation != Relation::Identical)
            result.verdict =
                std::min(result.verdict, found.against.differs() ? Verdict::Differs : Verdict::Inconclusive);
    }
    result.clearestPair = std::ranges::max(result.pairs, {}, [&](const Pair& pair) {
        const Comparison& against = findings.answers[pair.b].against;
        return std::tuple(against.differs(), against.relation == Relation::CutShort, clarityOf(against));
    });
    return result;
}

} // namespace

SavedReplies compareSavedReplies(std::span<const Path> files) {
    if (files.size() < 2)
        throw Error("It takes two replies to compare. Give another.");
    std::vector<ReplyFile> read;
    std::ranges::transform(files, std::back_inserter(read), readReplyFile);
    const auto decides = [](const ReplyFile& file) {
        return std::ranges::any_of(
            file.items, [](const ReplyFile::Item& item) { return item.answer.payload->kind() == AnswerKind::Choices; });
    };
    if (std::ranges::any_of(read, decides) && !std::ranges::all_of(read, decides))
        throw Error(
            "Some of these replies are decisions and some are text, so they share nothing to compare. Give one kind.");
    forgiveFinalLineBreak(read);
    SavedReplies saved{recordingOf(files, read)};
    const Recording& recording = saved.recording;
    Findings& findings = saved.findings;
    findings.complete = true;
    findings.answers.resize(recording.answers.size());
    numberSavedStates(recording, findings);
    for (const ArmId arm : recording.study.armIds()) {
        ArmFindings& found =
            findings.arms.emplace_back(ArmFindings{.name = recording.study.arms[arm].name, .engine = read[arm].form});
        for (const ReplyFile::Item& item : read[arm].items) {
            ++found.answers;
            found.failed += item.answer.failed() ? 1 : 0;
            found.evidence = std::min(found.evidence.value_or(Grade::Bits), item.answer.payload->grade());
        }
        if (arm > 0)
            findings.comparisons.push_back(compareFile(recording, findings, arm));
    }
    findings.leadComparison =
        std::ranges::min_element(findings.comparisons, {}, &ArmComparison::verdict) - findings.comparisons.begin();
    const ArmComparison& lead = findings.comparisons[*findings.leadComparison];
    // Two later files can differ in evidence that the first lacks.
    const bool states =
        std::ranges::any_of(findings.answers, [&](const AnswerFindings& found) { return found.state > 0; });
    findings.verdict = lead.verdict == Verdict::NoDifferenceSeen && states ? Verdict::Differs : lead.verdict;
    findings.clearestPair = lead.clearestPair;
    saved.pair = *findings.comparisons.front().clearestPair;

    return saved;
}

} // namespace neartie
