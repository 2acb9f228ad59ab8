#include "import/saved_replies.h"

#include "observation/arm_evidence.h"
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
            payload = std::make_shared<const Payload>(
                Payload::Columns{.text = payload->text().substr(0, payload->text().size() - 1)});
    }
}

/// Every file gets an answer to every prompt, so answer `arm * prompts + prompt` is that file's.
Recording recordingOf(std::span<const Path> paths, const std::vector<ReplyFile>& files) {
    Recording recording{
        .study = {.name = "saved replies", .starts = 1, .widths = {1}}, .status = Status::Finished, .saved = true};
    std::map<std::string, int> prompts;
    for (const ReplyFile& file : files)
        for (const ReplyFile::Item& item : file.items)
            if (prompts.try_emplace(item.id, prompts.size()).second)
                recording.study.prompts.push_back({.text = item.id.empty() ? "(not in the replies)" : item.id});
    for (int arm = 0; arm < std::ssize(files); ++arm) {
        const auto sameName = [&](const Path& path) { return path.filename() == paths[arm].filename(); };
        recording.study.arms.push_back(
            {.name = (std::ranges::count_if(paths, sameName) > 1 ? paths[arm] : paths[arm].filename()).string()});
        recording.starts.push_back({.arm = arm, .status = Status::Finished, .engine = files[arm].form});
        const std::size_t first = recording.answers.size();
        for (int prompt = 0; prompt < std::ssize(prompts); ++prompt) {
            const auto id = static_cast<int>(recording.answers.size());
            recording.rounds.push_back(
                {.start = arm, .probe = "saved", .prompt = prompt, .finished = true, .answers = {id}});
            recording.answers.push_back({{.error = "the file has no such reply"}, id, 0, prompt});
        }
        for (const ReplyFile::Item& item : files[arm].items)
            static_cast<Answer&>(recording.answers[first + prompts.at(item.id)]) = item.answer;
    }
    return recording;
}

/// Between shapes, a state is the answers that agree on what they share.
void numberSavedStates(const Recording& recording, Findings& findings) {
    const auto prompts = static_cast<int>(recording.study.prompts.size());
    for (int prompt = 0; prompt < prompts; ++prompt) {
        std::vector<AnswerIds> states;
        for (int id = prompt; id < std::ssize(recording.answers); id += prompts) {
            const auto against = [&](int other) {
                return compare(recording.payloadOf(other), recording.payloadOf(id),
                               optionsBetween(recording, other, id));
            };
            const auto agrees = [&](int other) { return against(other).relation == Relation::Identical; };
            AnswerFindings& marks = findings.answers[id];
            marks.baseline = prompt;
            marks.against = against(prompt);
            if (!recording.answers[id].whole())
                continue;
            const auto own = std::ranges::find_if(
                states, [&](const AnswerIds& state) { return std::ranges::all_of(state, agrees); });
            marks.state = own - states.begin();
            (own == states.end() ? states.emplace_back() : *own).push_back(id);
        }
    }
}

ArmComparison compareFile(const Recording& recording, const Findings& findings, int arm) {
    const auto prompts = static_cast<int>(recording.study.prompts.size());
    ArmComparison result{.arm = arm};
    std::size_t differing = 0;
    std::size_t open = 0;
    for (int prompt = 0; prompt < prompts; ++prompt) {
        const int id = arm * prompts + prompt;
        const AnswerFindings& marks = findings.answers[id];
        result.pairs.push_back(pairAt(prompt, id, marks.against));
        differing += marks.against.differs() ? 1 : 0;
        open += marks.against.relation == Relation::CutShort ? 1 : 0;
    }
    result.clearestPair = std::ranges::max(result.pairs, {}, [&](const Pair& pair) {
        const Comparison& against = findings.answers[pair.b].against;
        return std::tuple(against.differs(), against.relation == Relation::CutShort, clarityOf(against));
    });
    result.verdict = differing > 0 ? Verdict::Differs : open > 0 ? Verdict::Inconclusive : Verdict::NoDifferenceSeen;
    result.summary = analysePair(recording, findings, result.clearestPair->a, result.clearestPair->b).summary;
    if (prompts > 1)
        result.summary = fmt::format("{} of {} differ, and {} failed, are missing or are cut. {}: {}",
                                     grouped(differing), counted(prompts, "request"), grouped(open),
                                     recording.study.prompts[result.clearestPair->a].text, result.summary);
    for (const int id : {result.clearestPair->a, result.clearestPair->b})
        if (!recording.answers[id].whole())
            result.summary += fmt::format(" In {}, {}.", recording.study.arms[recording.startOf(id).arm].name,
                                          recording.answers[id].error);
    return result;
}

} // namespace

SavedReplies compareSavedReplies(std::span<const Path> files) {
    if (files.size() < 2)
        throw Error("It takes two replies to compare. Give another.");
    std::vector<ReplyFile> read;
    std::ranges::transform(files, std::back_inserter(read), readReplyFile);
    const auto decides = [](const ReplyFile& file) {
        return std::ranges::any_of(file.items, [](const ReplyFile::Item& item) {
            return item.answer.payload->kind() == Payload::Kind::Distributions;
        });
    };
    if (std::ranges::any_of(read, decides) && !std::ranges::all_of(read, decides))
        throw Error(
            "Some of these replies are decisions and some are text, so they share nothing to compare. Give one kind.");
    forgiveFinalLineBreak(read);
    SavedReplies saved{recordingOf(files, read)};
    const Recording& recording = saved.recording;
    Findings& findings = saved.findings;
    findings = {.complete = true, .answers = std::vector<AnswerFindings>(recording.answers.size())};
    numberSavedStates(recording, findings);
    for (int arm = 0; arm < std::ssize(files); ++arm) {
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
    const ArmComparison& lead = *std::ranges::min_element(findings.comparisons, {}, &ArmComparison::verdict);
    // Two later files can differ in evidence that the first lacks.
    const bool states =
        std::ranges::any_of(findings.answers, [&](const AnswerFindings& marks) { return marks.state > 0; });
    findings.verdict = lead.verdict == Verdict::NoDifferenceSeen && states ? Verdict::Differs : lead.verdict;
    findings.clearestPair = lead.clearestPair;
    saved.pair = *findings.comparisons.front().clearestPair;
    findings.headline = findings.verdict == Verdict::Differs        ? "These replies differ."
                        : findings.verdict == Verdict::Inconclusive ? "These replies agree only as far as they go."
                                                                    : "No difference seen in these replies.";
    findings.detail =
        files.size() > 2 ? fmt::format("[{}] {}", findings.arms[lead.arm].name, lead.summary) : lead.summary;
    if (std::ranges::count(read, read.front().form, &ReplyFile::form) < std::ssize(read))
        findings.notes.emplace_back("Their forms differ, so they were compared only on the evidence that they share.");
    return saved;
}

} // namespace neartie
