#include "import/saved_replies.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "import/trainer_dump.h"
#include "import/turns.h"
#include "masking/masker.h"
#include "masking/shapes.h"
#include "replies/reply.h"
#include "store/recorder.h"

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
    choices.reserve(reply.items.size());
    for (const ReplyFile::Item& item : reply.items)
        choices.push_back({.form = reply.form,
                           .items = {{.answer = item.answer, .source = item.source}},
                           .part = fmt::format("choice {}", choices.size())});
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
            if (payload.traits().hasInputs)
                numbersOfInputs[item.id].insert(payload.size());
        }
    }
    // An agent may ask for vectors between its turns.
    if (kinds.size() > 1 && !files.front().turns)
        throw Error(
            "These replies are not all text, all decisions or all vectors, so they share nothing to compare. Give one kind.");
    if (std::ranges::any_of(numbersOfInputs, [](const auto& row) { return row.second.size() > 1; }))
        throw Error(
            "These replies have different numbers of vectors. They do not say what their inputs were, so they cannot be "
            "joined. Give replies to one list, or let `neartie check --curl` send each input alone.");
}

/// The runs of the files, each under the name that tells it from the others.
std::vector<ReplyFile> readRuns(std::span<const Path> paths) {
    const auto nameOfFile = [&](const Path& path) {
        const auto sameName = [&](const Path& other) { return other.filename() == path.filename(); };
        return (std::ranges::count_if(paths, sameName) > 1 ? path : path.filename()).string();
    };
    std::vector<ReplyFile> runs = readTurns(paths);
    for (std::size_t index = 0; index < runs.size() && paths.size() > 1; ++index)
        runs[index].part = nameOfFile(paths[index]);
    if (!runs.empty())
        return runs;
    for (const Path& path : paths) {
        const std::string name = nameOfFile(path);
        for (ReplyFile& run : readReplyFile(path)) {
            if (run.framework != RlFramework::None && paths.size() > 1)
                throw Error(path.string() + " holds both a rollout and a trainer's logprobs, so give it on its own.");
            run.part = run.part.empty() ? name : paths.size() == 1 ? run.part : name + ", " + run.part;
            runs.push_back(std::move(run));
        }
    }
    return runs;
}

/// For each prompt, one file's item. It is null where the file has none.
using RowItems = std::vector<const ReplyFile::Item*>;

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

RecordedAnswer answerOfRow(const ReplyFile::Item* item, const ReplyFile::Item* first) {
    if (item == nullptr)
        return {{.error = "the file has no such reply"}};
    SavedRow row = item->row;
    row.askedOtherPrompt = first != nullptr && !first->promptMark.empty() && !item->promptMark.empty() &&
                           first->promptMark != item->promptMark;
    RecordedAnswer answer{
        item->answer.stamp.fromCache
            ? Answer{.error = "the reply came from a cache, so it shows nothing", .stamp = item->answer.stamp}
        : row.askedOtherPrompt ? Answer{.error = "the prompt differs from that in the first run"}
                               : item->answer};
    answer.saved = std::make_shared<const SavedRow>(std::move(row));
    return answer;
}

void addRun(const ReplyFile& file, const RowItems& rows, const RowItems& ofFirst, SavedReplies& saved) {
    Recording& recording = saved.recording;
    const StartId start = recording.starts.nextId();
    recording.starts.push_back(
        {.arm = idAt<ArmId>(recording.study.arms.size()), .status = Status::Finished, .engine = file.form});
    if (file.wrapped)
        recording.starts.back().notes = {"Some replies were found inside other text, and that text was not compared."};
    if (file.items.size() > 1 && file.items.front().id.empty())
        recording.starts.back().notes.emplace_back(
            "Each choice was compared only with the same choice of the other replies. Give one reply alone to compare its choices.");
    recording.study.arms.push_back({.name = maskSecretShapes(file.part)});
    for (const PromptId prompt : recording.study.promptIds()) {
        const RoundId round = recording.rounds.nextId();
        recording.rounds.push_back({.start = start,
                                    .probe = "saved",
                                    .prompt = prompt,
                                    .finished = true,
                                    .answers = {recording.answers.nextId()}});
        RecordedAnswer& answer = recording.answers.emplace_back(answerOfRow(rows[prompt], ofFirst[prompt]));
        for (std::string* name : {&answer.responder.model, &answer.responder.fingerprint, &answer.responder.provider})
            *name = name->empty() ? "" : maskSecretShapes(*name);
        answer.round = round;
        answer.prompt = prompt;
        saved.sources.push_back(rows[prompt] != nullptr ? rows[prompt]->source : ReplyFile::Source());
    }
}

/// Whether the runs are a rollout and its rescoring. If so, it puts them in that order.
bool alignIfRescored(std::vector<ReplyFile>& runs) {
    if (runs.size() != 2 || runs[0].turns)
        return false;
    if (runs[0].framework != RlFramework::None || alignRescoring(runs[0], runs[1]))
        return true;
    const bool reversed = alignRescoring(runs[1], runs[0]);
    if (reversed)
        std::swap(runs[0], runs[1]);
    return reversed;
}

} // namespace

SavedReplies readSavedReplies(std::span<const Path> files) {
    std::vector<ReplyFile> read = readRuns(files);
    if (read.size() == 1 && read.front().items.size() > 1 && read.front().items.front().id.empty())
        read = choicesOf(read.front());
    if (read.size() < 2)
        throw OnlyOneReply(
            read.front().turns
                ? "No request stands twice in this log, so it has nothing to compare. Give the log of another run too, "
                  "or send it again with neartie investigate --requests FILE."
                : "It takes two replies to compare. Give another.");
    requireOneKind(read);
    forgiveHowTextWasSaved(read);
    const bool rescored = alignIfRescored(read);
    SavedReplies saved{
        {.study = {.name = "saved replies", .starts = 1, .widths = {1}},
         .status = Status::Finished,
         .neartieVersion = std::string(version()),
         .versions = {ParserVersion},
         .saved = SavedOrigin{.oneRunPerFile = read.size() == files.size(),
                              .rawPrompts = read[0].rawPrompts,
                              .rescored = rescored,
                              .mayBeCopy = read[0].framework != RlFramework::None && !read[1].paddingDiffers,
                              .framework = read[0].framework,
                              .turns = read[0].turns}}};
    const std::vector<RowItems> rows = joinRows(read, saved.recording.study);
    for (std::size_t run = 0; run < read.size(); ++run)
        addRun(read[run], rows[run], rows.front(), saved);
    return saved;
}

void writeRecording(const SavedReplies& saved, const Path& file) {
    const Recording& recording = saved.recording;
    const Masker masker(recording.study);
    Recorder recorder(file, recording.study, recording.seed);
    recorder.setVersions(recording.versions);
    for (const Start& start : recording.starts)
        recorder.putStart(start);
    for (const AnswerId id : recording.answers.ids()) {
        RecordedAnswer answer = recording.answers[id];
        const auto& [original, choice] = saved.sources[id];
        // `verify` reads each body again, so one is kept only if it gives this very answer.
        const std::string body = answer.whole() ? masker.mask(original) : "";
        const bool givesAnswer =
            !body.empty() &&
            parseReply(body, {.httpStatus = answer.httpStatus, .choice = choice}).answer.payload->fingerprint() ==
                answer.payload->fingerprint();
        answer.error = masker.mask(answer.error);
        if (answer.saved && !answer.saved->settings.empty()) {
            SavedRow row = *answer.saved;
            row.settings = masker.maskRequest(row.settings);
            answer.saved = std::make_shared<const SavedRow>(std::move(row));
        }
        recorder.putRound(recording.roundOf(id));
        recorder.addAnswer(std::move(answer), {.choice = choice, .reply = givesAnswer ? std::string_view(body) : ""});
    }
    recorder.setOrigin(recording.saved.value());
    recorder.setStatus(Status::Finished);
}

} // namespace neartie
