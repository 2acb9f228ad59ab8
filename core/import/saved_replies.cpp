#include "import/saved_replies.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "import/row_counts.h"
#include "import/trainer_dump.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

/// An editor ends a file with a line break that the answer did not have, and `jq` without -r puts it in quotes.
void forgiveHowTextWasSaved(std::vector<ReplyFile>& files) {
    const auto body = std::ranges::find(files, false, &ReplyFile::plainText);
    if (body == files.end())
        return;
    const std::string& ofReply = body->items.front().answer.payload->text();
    for (ReplyFile& file : files) {
        if (!file.plainText)
            continue;
        PayloadPtr& payload = file.items.front().answer.payload;
        std::string text = payload->text();
        if (const Json quoted = parseJsonOrNull(text); quoted.is_string() && trim(text) != trim(ofReply))
            text = textOf(quoted);
        else if (text.ends_with('\n') && !ofReply.ends_with('\n'))
            text.pop_back();
        payload = std::make_shared<const Payload>(Tokens(), std::move(text), "");
    }
}

/// A reply with nothing else to be compared with has its choices compared with each other.
std::vector<ReplyFile> choicesOf(const ReplyFile& reply) {
    std::vector<ReplyFile> choices;
    for (const ReplyFile::Item& item : reply.items)
        choices.push_back(
            {.form = reply.form, .items = {{.answer = item.answer}}, .part = fmt::format("choice {}", choices.size())});
    return choices;
}

void requireOneKind(const std::vector<ReplyFile>& files) {
    std::set<AnswerKind> kinds;
    std::map<std::string_view, std::set<std::size_t>> numbersOfInputs;
    for (const ReplyFile& file : files) {
        for (const ReplyFile::Item& item : file.items) {
            const Payload& payload = *item.answer.payload;
            if (item.answer.outcome != Outcome::Failed)
                kinds.insert(payload.kind());
            if (payload.kind() == AnswerKind::Vectors)
                numbersOfInputs[item.id].insert(payload.size());
        }
    }
    if (kinds.size() > 1)
        throw Error(
            "These replies are not all text, all decisions or all vectors, so they share nothing to compare. Give one kind.");
    if (std::ranges::any_of(numbersOfInputs, [](const auto& row) { return row.second.size() > 1; }))
        throw Error(
            "These replies have different numbers of vectors. They do not say what their inputs were, so they cannot be "
            "joined. Give replies to one list, or let `neartie check --curl` send each input alone.");
}

/// Every file gets an answer to every prompt, in the order of the prompts.
AnswerId savedAnswer(const Study& study, ArmId file, PromptId prompt) {
    return idAt<AnswerId>(file * study.prompts.size() + prompt);
}

/// The runs of the files, each under the name that tells it from the others.
std::vector<ReplyFile> readRuns(std::span<const Path> paths) {
    std::vector<ReplyFile> runs;
    for (const Path& path : paths) {
        const auto sameName = [&](const Path& other) { return other.filename() == path.filename(); };
        const std::string name = (std::ranges::count_if(paths, sameName) > 1 ? path : path.filename()).string();
        for (ReplyFile& run : readReplyFile(path)) {
            if (run.framework != RlFramework::None && paths.size() > 1)
                throw Error(path.string() + " holds both a rollout and a trainer's logprobs, so give it on its own.");
            run.part = run.part.empty() ? name : paths.size() == 1 ? run.part : name + ", " + run.part;
            runs.push_back(std::move(run));
        }
    }
    return runs;
}

/// Gives each file's items in the order of the prompts that it adds to the study.
std::vector<RowItems> joinRows(const std::vector<ReplyFile>& files, Study& study) {
    std::map<std::string_view, PromptId> prompts;
    for (const ReplyFile& file : files)
        for (const ReplyFile::Item& item : file.items)
            if (prompts.try_emplace(item.id, idAt<PromptId>(prompts.size())).second)
                study.prompts.push_back({.text = item.id.empty() ? "(not in the replies)" : item.id});
    std::vector<RowItems> rows(files.size(), RowItems(prompts.size()));
    for (std::size_t file = 0; file < files.size(); ++file)
        for (const ReplyFile::Item& item : files[file].items)
            rows[file][prompts.at(item.id)] = &item;
    return rows;
}

Answer answerOfRow(const ReplyFile::Item* item, const ReplyFile::Item* first) {
    if (item == nullptr)
        return {.error = "the file has no such reply"};
    if (item->answer.stamp.fromCache)
        return {.error = "the reply came from a cache, so it shows nothing"};
    return askedOtherPrompts(first, item) ? Answer{.error = "the prompt differs from that in the first run"}
                                          : item->answer;
}

void addRun(const ReplyFile& file, const RowItems& rows, const RowItems& ofFirst, Recording& recording) {
    const StartId start = recording.starts.nextId();
    recording.starts.push_back(
        {.arm = idAt<ArmId>(recording.study.arms.size()), .status = Status::Finished, .engine = file.form});
    if (file.wrapped)
        recording.starts.back().notes = {"Some replies were found inside other text, and that text was not compared."};
    if (file.items.size() > 1 && file.items.front().id.empty())
        recording.starts.back().notes.emplace_back(
            "Each choice was compared only with the same choice of the other replies. Give one reply alone to compare its choices.");
    recording.study.arms.push_back({.name = file.part});
    for (const PromptId prompt : recording.study.promptIds()) {
        const RoundId round = recording.rounds.nextId();
        recording.rounds.push_back({.start = start,
                                    .probe = "saved",
                                    .prompt = prompt,
                                    .finished = true,
                                    .answers = {recording.answers.nextId()}});
        recording.answers.push_back({answerOfRow(rows[prompt], ofFirst[prompt]), round, 0, prompt});
    }
}

/// Puts a rollout before its rescoring, if that is what the runs are.
std::optional<SavedMismatch> findMismatch(std::vector<ReplyFile>& runs) {
    if (runs.size() != 2)
        return std::nullopt;
    if (runs[0].framework == RlFramework::None && !alignRescoring(runs[0], runs[1])) {
        if (!alignRescoring(runs[1], runs[0]))
            return std::nullopt;
        std::swap(runs[0], runs[1]);
    }
    return SavedMismatch{mismatchBetween(runs[0], runs[1]), runs[0].framework,
                         runs[0].framework != RlFramework::None && !runs[1].paddingDiffers};
}

/// Only the tokens that count decide, and the pair to show is the one that lies furthest apart.
void judgeByMismatch(SavedReplies& saved) {
    Findings& findings = saved.findings;
    const LogprobMismatch& figures = findings.mismatch.value().figures;
    ArmComparison& comparison = findings.comparisons.front();
    findings.verdict = comparison.verdict = figures.showsDifference() ? Verdict::Differs
                                            : figures.showsAgreement() && !findings.mismatch->mayBeCopy
                                                ? Verdict::NoDifferenceSeen
                                                : Verdict::Inconclusive;
    saved.pair = comparison.pairs.at(figures.worstSequence);
    saved.pair.position = figures.worstPosition;
    findings.clearestPair = comparison.clearestPair = saved.pair;
}

/// Between shapes, a state is the answers that agree on what they share.
void numberSavedStates(const Recording& recording, Findings& findings) {
    for (const PromptId prompt : recording.study.promptIds()) {
        // Answers of one form agree only if their fingerprints do, so a state needs one member of each form, and only
        // states with the same text need be looked at.
        std::map<std::pair<std::string_view, Digest>, int> known;
        std::map<std::string_view, std::map<std::string_view, std::vector<int>>> byTextAndForm;
        std::vector<AnswerIds> states;
        for (const ArmId file : recording.study.armIds()) {
            const AnswerId id = savedAnswer(recording.study, file, prompt);
            const Payload& payload = recording.payloadOf(id);
            const std::string& form = recording.startOf(id).engine;
            const auto against = [&](AnswerId other) {
                return compare(recording.payloadOf(other), payload, optionsBetween(recording, other, id));
            };
            const auto agrees = [&](AnswerId other) { return against(other).relation == Relation::Identical; };
            AnswerFindings& found = findings.answers[id];
            found.baseline = savedAnswer(recording.study, ControlArm, prompt);
            found.against = against(*found.baseline);
            if (!recording.answers[id].whole())
                continue;
            const auto [state, isNew] =
                known.try_emplace({form, payload.fingerprint()}, static_cast<int>(states.size()));
            if (isNew) {
                auto& byForm =
                    byTextAndForm[payload.kind() == AnswerKind::Tokens ? std::string_view(payload.text()) : ""];
                for (const auto& [otherForm, candidates] : byForm)
                    for (const int candidate :
                         otherForm != form || payload.hasGaps() ? std::span(candidates) : std::span<const int>())
                        if (candidate < state->second && std::ranges::all_of(states[candidate], agrees))
                            state->second = candidate;
                if (state->second == std::ssize(states)) {
                    byForm[form].push_back(state->second);
                    states.emplace_back();
                }
                states[state->second].push_back(id);
            }
            found.state = state->second;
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
    std::vector<ReplyFile> read = readRuns(files);
    if (read.size() == 1 && read.front().items.size() > 1 && read.front().items.front().id.empty())
        read = choicesOf(read.front());
    if (read.size() < 2)
        throw OnlyOneReply("It takes two replies to compare. Give another.");
    requireOneKind(read);
    forgiveHowTextWasSaved(read);
    SavedReplies saved{
        {.study = {.name = "saved replies", .starts = 1, .widths = {1}}, .status = Status::Finished, .saved = true}};
    Recording& recording = saved.recording;
    Findings& findings = saved.findings;
    findings.mismatch = findMismatch(read);
    const std::vector<RowItems> rows = joinRows(read, recording.study);
    for (std::size_t run = 0; run < read.size(); ++run)
        addRun(read[run], rows[run], rows.front(), recording);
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
        if (arm == ControlArm)
            continue;
        ArmComparison& comparison = findings.comparisons.emplace_back(compareFile(recording, findings, arm));
        comparison.rows = countRows(rows.front(), rows[arm], findings, comparison);
        comparison.rows->rawPrompts = read.front().rawPrompts;
        if (comparison.rows->differ + comparison.rows->failed > 0)
            comparison.verdict =
                std::min(comparison.verdict, comparison.rows->differ > 0 ? Verdict::Differs : Verdict::Inconclusive);
    }
    findings.leadComparison =
        std::ranges::min_element(findings.comparisons, {}, &ArmComparison::verdict) - findings.comparisons.begin();
    const ArmComparison& lead = findings.comparisons[*findings.leadComparison];
    // Two later files can differ in evidence that the first lacks.
    const bool states =
        std::ranges::any_of(findings.answers, [&](const AnswerFindings& found) { return found.state > 0; });
    findings.verdict = lead.verdict == Verdict::NoDifferenceSeen && states ? Verdict::Differs : lead.verdict;
    findings.clearestPair = lead.clearestPair;
    saved.pair = read.size() > files.size() ? *lead.clearestPair : *findings.comparisons.front().clearestPair;
    if (findings.mismatch)
        judgeByMismatch(saved);
    return saved;
}

} // namespace neartie
