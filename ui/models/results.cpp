#include "models/results.h"

#include "analysis/remedies.h"
#include "base/resources.h"
#include "base/text.h"
#include "bundle/verify.h"
#include "import/merge.h"
#include "import/saved_replies.h"
#include "kit/strings.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "report/trace_sections.h"
#include "store/recorder.h"
#include "wording/pair_text.h"

#include <QObject>
#include <QStringList>

#include <QFile>
#include <algorithm>
#include <set>

namespace neartie::ui {
namespace {

ResultsPtr withDocument(Results results) {
    results.document = documentOf(results.recording, results.findings, results.text);
    return std::make_shared<const Results>(std::move(results));
}

Results resultsOfFile(const Path& path, const std::stop_token& stop) {
    const auto file = std::make_shared<const RecordingFile>(path, stop);
    Results results = resultsOf(file->load(stop), stop);
    results.path = path;
    results.file = file;
    if (const std::string doubt = doubtAbout(path); !doubt.empty())
        results.text.notes.insert(results.text.notes.begin(), doubt);
    results.armsExplored = file->armsExplored();
    results.resumable = kindOf(path) == FileKind::Recording && !results.recording.saved;
    return results;
}

} // namespace

QString Results::armName(ArmId arm) const {
    return shown(recording.study.arms.at(arm).name);
}

QString Results::describe(AnswerId answer) const {
    if (recording.saved)
        return armName(armOf(answer));
    return armName(armOf(answer)) + ": " + shown(describeAnswer(recording, answer));
}

QString Results::describePair(AnswerId a, AnswerId b) const {
    return shown(neartie::describe(analysePair(recording, findings, a, b)));
}

QString Results::stateName(AnswerId answer) const {
    const RecordedAnswer& own = recording.answers[answer];
    const std::optional<int> state = findings.answers[answer].state;
    QString name = state ? shown(stateLetter(*state)) : QString();
    if (!state || own.variant.empty())
        return name;
    std::set<std::string_view> earlier;
    for (const RecordedAnswer& each : recording.answers) {
        if (each.prompt == own.prompt && each.variant == own.variant)
            break;
        if (each.prompt == own.prompt && !each.background && !each.variant.empty())
            earlier.insert(each.variant);
    }
    for (const QChar digit : QString::number(earlier.size() + 1))
        name += QString("⁰¹²³⁴⁵⁶⁷⁸⁹").at(digit.digitValue());
    return name;
}

std::optional<Study> studyOfDifferingRows(const Results& results) {
    const std::vector<Prompt> prompts = promptsOfDifferingRows(results.recording, results.findings);
    if (prompts.empty())
        return std::nullopt;
    return Study{.name = "rows that differ",
                 .prompts = prompts,
                 .request = {.chat = !results.recording.saved->rawPrompts},
                 .arms = {{.name = "control"}}};
}

QString promptName(const Prompt& prompt, std::size_t longest) {
    if (prompt.length)
        return QObject::tr("(for %1) ").arg(shown(counted(prompt.length->maxTokens, "token"))) +
               shown(shortened(prompt.text, longest));
    return (prompt.isSentAsItIs() && prompt.answers().isGenerated ? QObject::tr("(as it is) ") : QString()) +
           shown(shortened(prompt.text, longest));
}

Results resultsOf(Recording recording, const std::stop_token& stop) {
    Results results{.recording = std::move(recording)};
    results.findings = analyse(results.recording, stop);
    results.text = textOf(results.recording, results.findings);
    return results;
}

ResultsPtr loadResults(const Path& path, const std::stop_token& stop) {
    return withDocument(resultsOfFile(path, stop));
}

ResultsPtr loadReplies(const std::vector<Path>& files) {
    const auto folder = std::make_shared<const TemporaryFolder>();
    writeRecording(readSavedReplies(files), *folder / "replies.neartie");
    Results results = resultsOfFile(*folder / "replies.neartie", {});
    results.folder = folder;
    return withDocument(std::move(results));
}

ResultsPtr loadComparison(const Path& one, const Path& other, const std::stop_token& stop) {
    std::array recordings{RecordingFile(one, stop).load(stop), RecordingFile(other, stop).load(stop)};
    std::array names{one.stem().string(), other.stem().string()};
    const auto began = [](const Recording& each) { return each.starts.empty() ? 0 : each.starts.front().beganAtMs; };
    if (names[0] == names[1])
        names = {one.string(), other.string()};
    const std::size_t older = began(recordings[1]) < began(recordings[0]) ? 1 : 0;
    Results results = resultsOf(
        mergeFirstArms(recordings.at(older), names.at(older), recordings.at(1 - older), names.at(1 - older)), stop);
    results.path = names.at(1 - older) + " against " + names.at(older);
    return withDocument(std::move(results));
}

void renameArm(const Path& recording, ArmId arm, const std::string& name) {
    Recorder recorder(recording);
    Study study = recorder.read([](const Recording& all) { return all.study; });
    if (study.arms.at(arm).name != name && std::ranges::count(study.arms, name, &Arm::name) > 0)
        throw Error("Another arm has that name. Choose a different one.");
    study.arms[arm].name = name;
    recorder.setStudy(study);
}

QString buttonTextOf(const Results& results) {
    using enum Advice::Action;
    const Advice& advice = results.findings.advice;
    // The bar above the page has the buttons for an unfinished run, since they matter on the Run page as well.
    const std::map<Advice::Action, QString> texts{{MoreStarts, QObject::tr("Go on to %1 starts").arg(advice.number)},
                                                  {MoreRounds, QObject::tr("Measure more rounds…")},
                                                  {AddQuality, QObject::tr("Measure it…")},
                                                  {Investigate, QObject::tr("Investigate…")},
                                                  {InvestigateAnew, QObject::tr("Investigate…")},
                                                  {SearchOn, QObject::tr("Search on")},
                                                  {GiveSwitches, QObject::tr("Try a switch…")},
                                                  {TrySwitches, results.recording.study.arms[advice.arm].launched()
                                                                    ? QObject::tr("Add that arm…")
                                                                    : QObject::tr("Copy the switches")},
                                                  {UseCure, QObject::tr("Copy the command")},
                                                  {Widen, QObject::tr("Measure more…")},
                                                  {Export, QObject::tr("Export the report…")}};
    return texts.contains(advice.action) && !results.recording.merged ? texts.at(advice.action) : QString();
}

VerdictLook lookOf(Verdict verdict) {
    switch (verdict) {
    case Verdict::Differs:
        return {"≠", QObject::tr("differs"), Tone::Differs};
    case Verdict::Inconclusive:
        return {"?", QObject::tr("inconclusive"), Tone::Doubt};
    case Verdict::NoDifferenceSeen:
        return {"=", QObject::tr("no difference seen"), Tone::Agrees};
    case Verdict::NotMeasured:
        break;
    }
    return {"–", QObject::tr("not measured"), Tone::Muted};
}

ResultsPtr loadSampleResults(const std::stop_token& stop) {
    // Export reads the file again, so it stays for as long as the program runs.
    static const TemporaryFolder folder;
    QFile embedded(":/lessons/llama-server.neartie");
    embedded.open(QIODevice::ReadOnly);
    writeFile(folder / "llama-server.neartie", embedded.readAll().toStdString(), Overwrite::Yes);
    Results results = resultsOfFile(folder / "llama-server.neartie", stop);
    results.resumable = false;
    return withDocument(std::move(results));
}

} // namespace neartie::ui
