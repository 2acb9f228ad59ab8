#include "bundle/shareable.h"

#include "base/clock.h"
#include "base/text.h"
#include "bundle/without_prompts.h"
#include "engines/engine.h"
#include "masking/redactor.h"
#include "replies/reply.h"
#include "runner/server_log.h"
#include "store/recorder.h"
#include "store/recording_file.h"

#include <fmt/format.h>

namespace neartie {
namespace {

/// The last lines of a log that tell of an error. Earlier ones are mostly those that the server got over.
std::vector<std::string_view> errorsEnding(std::string_view log) {

    constexpr std::size_t LastLines = 15;
    std::vector<std::string_view> lines = split(trim(log), '\n');
    lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), LastLines)));
    std::erase_if(lines, std::not_fn(tellsOfError));
    return lines;
}

class ShareableCopy {
public:
    ShareableCopy(const Path& recording, const MaskChoices& choices, const std::stop_token& stop)
        : m_file(recording, stop), m_original(m_file.load(stop)), m_choices(choices), m_redactor(m_original, choices),
          m_stop(stop) {}

    MaskingReport writeTo(const Path& path) {
        const Study study = m_redactor.study(m_choices.prompts ? m_original.study : withoutPrompts(m_original.study));
        Recorder copy(path, study, m_original.seed, m_original.neartieVersion);
        copy.setVersions(m_original.versions);
        if (m_original.saved)
            copy.setOrigin(*m_original.saved);
        for (const StartId id : m_original.starts.ids())
            copyStart(id, copy);
        for (const Round& round : m_original.rounds)
            copy.putRound(round);
        copyAnswers(copy);
        const bool samePrompts =
            std::ranges::equal(study.prompts, m_original.study.prompts, {}, &Prompt::text, &Prompt::text) &&
            std::ranges::equal(study.prompts, m_original.study.prompts, {}, &Prompt::messages, &Prompt::messages);
        copyTraces(copy, samePrompts && m_choices.prompts);
        if (m_original.map)
            copy.putMap(parseKernelMap(m_original.map->records, message(m_original.map->refusal)));
        copy.setStatus(m_original.status, message(m_original.error));
        remarkOnPromptsAndLogs(study, samePrompts);
        if (!m_file.armsExplored().empty())
            m_report.remarks.emplace_back(
                "The tries at the bench are left out. They are exploration, and no evidence.");
        m_report.values = m_redactor.listed();
        return m_report;
    }

private:
    /// An error may end with the server's log, which is held to the rule for logs.
    std::string message(std::string_view original) const {
        if (!m_choices.prompts)
            return m_redactor.message(messageWithoutQuotes(original));
        const std::size_t log = std::min(original.find(ServerLog::TailHeading), original.size());
        std::string errors;
        for (const std::string_view line : errorsEnding(original.substr(log)))
            errors += "\n" + m_redactor.message(line);
        return m_redactor.message(original.substr(0, log)) +
               (errors.empty() ? "" : std::string(ServerLog::TailHeading) + errors);
    }

    std::string sharedLog(const Start& start, const std::string& log) {
        const auto lines = static_cast<std::size_t>(std::ranges::count(log, '\n'));
        m_logLines += lines;
        if (!m_choices.prompts || m_choices.wholeLogs)
            return m_choices.prompts ? m_redactor.text(log) : "";
        std::string kept;
        for (const std::string_view line : recognisedLinesIn(log, start.engine))
            kept += m_redactor.text(line) + "\n";
        for (const std::string_view line : errorsEnding(start.error.empty() ? std::string_view() : log))
            kept += m_redactor.message(line) + "\n";
        m_logLinesKept += std::ranges::count(kept, '\n');
        return kept;
    }

    void copyStart(StartId id, Recorder& copy) {
        Start start = m_original.starts[id];
        const std::string log = sharedLog(start, m_file.log(id));
        start.error = message(start.error);
        for (std::string& note : start.notes)
            note = message(note);
        for (Fact& fact : start.facts)
            fact = m_redactor.fact(fact);
        copy.putStart(start);
        if (!log.empty())
            copy.addLog(id, log);
    }

    /// False if masking would have changed what the reply says, so that it was left as it is.
    bool copyAnswer(AnswerId id, Recorder& copy) const {
        RecordedAnswer answer = m_original.answers[id];
        const Exchange raw = m_file.exchange(id);
        const bool failed = answer.outcome == Outcome::Failed;
        const std::string reply =
            m_redactor.reply(m_choices.prompts ? raw.reply : replyWithoutPrompts(raw.reply, failed), failed);
        const bool faithful =
            reply == raw.reply || parseReply(reply, {answer.httpStatus, raw.transportError, raw.maxTokens, raw.choice})
                                          .answer.payload->fingerprint() == answer.payload->fingerprint();
        if (answer.saved) {
            SavedRow row = *answer.saved;
            row.prompt.reset();
            // A bundle has none of a saved file's requests, and so no piece of one.
            if (row.change)
                row.change->before = row.change->after = LeftOut;
            row.settings = row.settings.empty() ? "" : m_redactor.request(row.settings);
            answer.saved = std::make_shared<const SavedRow>(std::move(row));
        }
        answer.error = message(answer.error);
        for (std::string* name : {&answer.responder.model, &answer.responder.fingerprint, &answer.responder.provider})
            *name = m_redactor.text(*name);
        copy.addAnswer(std::move(answer),
                       {m_redactor.route(raw.route),
                        m_redactor.request(m_choices.prompts ? raw.request : requestWithoutPrompts(raw.request)),
                        raw.maxTokens, raw.choice, m_redactor.message(raw.transportError), faithful ? reply : raw.reply,
                        raw.arrivals});
        return faithful;
    }

    void copyAnswers(Recorder& copy) {
        std::size_t unmasked = 0;
        std::vector<std::string_view> texts;
        for (const AnswerId id : m_original.answers.ids()) {
            throwIfStopped(m_stop);
            unmasked += copyAnswer(id, copy) ? 0 : 1;
            texts.emplace_back(m_original.payloadOf(id).text());
        }
        warnIfPrivate(texts, "answer");
        if (unmasked > 0)
            m_report.warnings.push_back(
                fmt::format("{} could not be masked without changing the evidence.", counted(unmasked, "raw answer")));
    }

    /// The hashes of a token's embedding give the token away, so a trace cannot be masked.
    void copyTraces(Recorder& copy, bool keep) {
        for (RecordedTrace trace : m_original.traces) {
            trace.cause = m_redactor.text(trace.cause);
            trace.refusal = message(trace.refusal);
            for (const TracedAnswer& side : trace.sides)
                if (keep && side.anew)
                    warnIfPrivate({side.anew->text()}, "traced answer");
            if (keep)
                copy.putTrace(trace);
        }
        if (!m_original.traces.empty())
            m_report.remarks.emplace_back(
                keep ? "Its traces hold the prompts' tokens. The operators' inputs hold weights, and are left out."
                     : "The traces are left out, because they hold the prompts' tokens.");
    }

    void warnIfPrivate(std::vector<std::string_view> texts, const char* what) {
        std::erase_if(texts, [this](std::string_view text) { return !m_redactor.looksPrivate(text); });
        if (!texts.empty())
            m_report.warnings.push_back(fmt::format("{}s are never rewritten, and {} {} private. The first: {}",
                                                    capitalised(what), counted(texts.size(), what),
                                                    texts.size() == 1 ? "looks" : "look",
                                                    printable(shortened(texts.front(), 300))));
    }

    void remarkOnPromptsAndLogs(const Study& shared, bool samePrompts) {
        if (!m_choices.prompts) {
            m_report.remarks.emplace_back(
                "Prompts, server logs and server errors are left out. Answers are not, and they may give a prompt away.");
            return;
        }
        std::vector<std::string_view> texts;
        texts.reserve(shared.prompts.size());
        for (const Prompt& prompt : shared.prompts)
            texts.emplace_back(prompt.messages.empty() ? prompt.text : prompt.messages);
        warnIfPrivate(texts, "prompt");
        if (!samePrompts)
            m_report.remarks.emplace_back(
                "Something in a prompt was masked, so the bundle's prompt is not quite the one that was measured.");
        if (m_logLines > 0 && m_choices.wholeLogs)
            m_report.warnings.push_back(fmt::format(
                "The servers' whole logs are in it, {}. Only secrets of a known shape could be masked there, so read them.",
                counted(m_logLines, "line")));
        else if (m_logLines > 0)
            m_report.remarks.push_back(fmt::format(
                "Of the {} that the servers logged, it has the {} that name a build, a backend, a model or the error that ended a server.",
                counted(m_logLines, "line"), grouped(m_logLinesKept)));
    }

    const RecordingFile m_file;
    const Recording m_original;
    const MaskChoices& m_choices;
    const Redactor m_redactor;
    std::stop_token m_stop;
    MaskingReport m_report;
    std::size_t m_logLines = 0, m_logLinesKept = 0;
};

} // namespace

MaskingReport writeShareable(const Path& recording, const Path& copy, const MaskChoices& choices,
                             const std::stop_token& stop) {
    return ShareableCopy(recording, choices, stop).writeTo(copy);
}

} // namespace neartie
