#include "models/results.h"

#include "analysis/remedies.h"
#include "base/resources.h"
#include "base/text.h"
#include "bundle/verify.h"
#include "import/merge.h"
#include "import/saved_replies.h"
#include "kit/strings.h"
#include "model/command_line.h"
#include "report/trace_sections.h"
#include "store/recorder.h"
#include "wording/pair_text.h"

#include <QObject>
#include <QStringList>

#include <algorithm>
#include <set>

namespace neartie::ui {
namespace {

QStringList armNotes(const Results& results, ArmId id) {
    const ArmFindings& arm = results.findings.arms[id];
    const ArmText& said = results.text.arms[id];
    QStringList lines{arm.isTrial ? QObject::tr("Trial of %1").arg(results.armName(id))
                                  : results.armName(id) + ": " + shown(said.headline)};
    const auto add = [&lines](const QString& name, const std::string& text) {
        if (!text.empty())
            lines << "    " + name + ": " + shownLines(text).replace('\n', "\n        ");
    };
    for (const std::string& error : said.errors)
        add(QObject::tr("Error"), error);
    for (const ProbeFindings& probe : arm.probes)
        add(shown(probe.name), said.probes.at(probe.name).summary);
    if (const auto comparison = results.text.comparisons.find(id); comparison != results.text.comparisons.end())
        add(QObject::tr("Against the control"),
            comparison->second.summary + (comparison->second.quality.empty() ? "" : " " + comparison->second.quality));
    add(QObject::tr("Forks"), said.forks);
    for (const std::string& alert : said.alerts)
        add(QObject::tr("Alert"), alert);
    for (const std::string& note : said.notes)
        add(QObject::tr("Note"), note);
    if (!arm.isTrial)
        add(QObject::tr("Next"), said.next);
    if (arm.evidence)
        add(QObject::tr("Evidence"), std::string(nameOf(*arm.evidence)));
    const auto& starts = results.recording.starts;
    if (const auto start = std::ranges::find(starts, id, &Start::arm); start != starts.end())
        for (const Fact& fact : start->facts)
            add(shown(fact.name), fact.value);
    return lines;
}

} // namespace

QString Results::armName(ArmId arm) const {
    return shown(recording.study.arms.at(arm).name);
}

QString Results::describe(AnswerId answer) const {
    if (replies)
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

SuggestedArm suggestedArmOf(const Results& results) {
    const Findings& findings = results.findings;
    const Study& study = results.recording.study;
    if (const auto& found = findings.investigation; found && found->cure)
        return {ControlArm, splitCommand(join(study.arms[found->trials[*found->cure].arm].switches, " "))};
    if (!findings.leadArm)
        return {};
    const ArmId base =
        findings.arms[*findings.leadArm].verdict == Verdict::Differs ? armToBuildOn(findings) : *findings.leadArm;
    return {base, study.arms[base].launched() ? findings.arms[base].remedy : std::vector<std::string>()};
}

std::optional<Study> studyOfDifferingRows(const Results& results) {
    const std::optional<std::size_t>& lead = results.findings.leadComparison;
    if (!lead)
        return std::nullopt;
    const std::optional<RowCounts>& rows = results.findings.comparisons[*lead].rows;
    if (!rows || rows->differingPrompts.empty())
        return std::nullopt;
    return Study{.name = "rows that differ",
                 .prompts = rows->differingPrompts,
                 .request = {.chat = !rows->rawPrompts},
                 .arms = {{.name = "control"}}};
}

QString promptName(const Prompt& prompt, std::size_t longest) {
    if (prompt.length)
        return QObject::tr("(for %1) ").arg(shown(counted(prompt.length->maxTokens, "token"))) +
               shown(shortened(prompt.text, longest));
    return (prompt.isSentAsItIs() && prompt.kind() == AnswerKind::Tokens ? QObject::tr("(as it is) ") : QString()) +
           shown(shortened(prompt.text, longest));
}

Results resultsOf(Recording recording, const std::stop_token& stop) {
    Results results{.recording = std::move(recording)};
    results.findings = analyse(results.recording, stop);
    results.text = textOf(results.recording, results.findings);
    results.banner = bannerOf(results.recording, results.findings, results.text);
    return results;
}

ResultsPtr loadResults(const Path& path, const std::stop_token& stop) {
    const auto file = std::make_shared<const RecordingFile>(path, stop);
    auto results = std::make_shared<Results>(resultsOf(file->load(stop), stop));
    results->path = path;
    results->file = file;
    if (const std::string doubt = doubtAbout(path); !doubt.empty())
        results->text.notes.insert(results->text.notes.begin(), "⚠ " + doubt);
    results->resumable = kindOf(path) == FileKind::Recording;
    return results;
}

ResultsPtr loadReplies(const std::vector<Path>& files) {
    SavedReplies saved = compareSavedReplies(files);
    auto results = std::make_shared<Results>(
        Results{.recording = std::move(saved.recording), .findings = std::move(saved.findings), .replies = saved.pair});
    results->text = textOf(results->recording, results->findings);
    results->banner = bannerOf(results->recording, results->findings, results->text);
    return results;
}

ResultsPtr loadComparison(const Path& one, const Path& other, const std::stop_token& stop) {
    std::array recordings{RecordingFile(one, stop).load(stop), RecordingFile(other, stop).load(stop)};
    std::array names{one.stem().string(), other.stem().string()};
    const auto began = [](const Recording& each) { return each.starts.empty() ? 0 : each.starts.front().beganAtMs; };
    if (names[0] == names[1])
        names = {one.string(), other.string()};
    const std::size_t older = began(recordings[1]) < began(recordings[0]) ? 1 : 0;
    auto results = std::make_shared<Results>(resultsOf(
        mergeFirstArms(recordings.at(older), names.at(older), recordings.at(1 - older), names.at(1 - older)), stop));
    results->path = names.at(1 - older) + " against " + names.at(older);
    return results;
}

void renameArm(const Path& recording, ArmId arm, const std::string& name) {
    Recorder recorder(recording);
    Study study = recorder.read([](const Recording& all) { return all.study; });
    if (study.arms.at(arm).name != name && std::ranges::count(study.arms, name, &Arm::name) > 0)
        throw Error("Another arm has that name. Choose a different one.");
    study.arms[arm].name = name;
    recorder.setStudy(study);
}

QString buttonTextOf(const Banner& banner) {
    switch (banner.action) {
    // The bar above the page has these two, since they matter on the Run page as well.
    case Banner::Action::Resume:
    case Banner::Action::MeasurePort:
    case Banner::Action::None:
        break;
    case Banner::Action::MoreStarts:
        return QObject::tr("Go on to %1 starts").arg(banner.number);
    case Banner::Action::MoreRounds:
        return QObject::tr("Measure more rounds…");
    case Banner::Action::Investigate:
        return QObject::tr("Investigate…");
    case Banner::Action::AddQuality:
        return QObject::tr("Measure it…");
    case Banner::Action::AddArm:
        return QObject::tr("Add that arm…");
    case Banner::Action::FindCure:
        return QObject::tr("Search…");
    case Banner::Action::CopyCure:
        return QObject::tr("Copy the switches");
    case Banner::Action::Widen:
        return QObject::tr("Measure more…");
    case Banner::Action::Export:
        return QObject::tr("Export the report…");
    }
    return {};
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

QString provenance(const Results& results) {
    const Recording& recording = results.recording;
    std::vector<std::string> parts{recording.study.name};
    if (!recording.starts.empty() && !results.replies) {
        const Start& start = recording.starts.front();
        const std::string build = valueOf(start.facts, "Engine version");
        parts.emplace_back(trim(contains(build, start.engine) ? build : start.engine + " " + build));
        parts.push_back(Path(valueOf(start.facts, "Model")).filename().string());
        if (recording.study.arms.at(start.arm).launched())
            for (const char* name : {"GPU", "CPU"})
                parts.push_back(valueOf(start.facts, name));
    }
    parts.push_back(counted(recording.answers.size(), "answer"));
    parts.push_back("Neartie " + (results.replies ? std::string(neartie::version()) : recording.neartieVersion));
    std::erase(parts, "");
    return shown(join(parts, "  ·  "));
}

QString notesText(const Results& results) {
    QStringList parts;
    if (!results.recording.error.empty())
        parts << QObject::tr("Error: ") + shownLines(results.recording.error);
    for (const std::string& note : results.text.notes)
        parts << shownLines(note);
    parts << shown(results.text.headline + " " + results.text.detail + " " + results.text.next).trimmed();
    for (const TraceId id : results.recording.traces.ids()) {
        const Section section = traceSection(results.recording, results.findings, results.text, id);
        parts << shownLines(section.title + "\n    " + join(section.paragraphs, "\n    ") + "\n        " +
                            join(section.items, "\n        "))
                     .trimmed();
    }
    for (const ArmId arm : results.recording.study.armIds())
        parts << armNotes(results, arm).join('\n');
    return parts.join("\n\n");
}

} // namespace neartie::ui
