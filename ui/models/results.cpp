#include "models/results.h"

#include "import/saved_replies.h"
#include "base/resources.h"
#include "base/text.h"
#include "kit/strings.h"

#include <QObject>
#include <QStringList>

#include <algorithm>

#include <set>

namespace neartie::ui {
namespace {

QStringList armNotes(const Results& results, int index) {
    const ArmFindings& arm = results.findings.arms[index];
    QStringList lines{results.armName(index) + ": " + shown(arm.headline)};
    const auto add = [&lines](const QString& name, const std::string& text) {
        if (!text.empty())
            lines << "    " + name + ": " + shownLines(text).replace('\n', "\n        ");
    };
    for (const std::string& error : arm.errors)
        add(QObject::tr("Error"), error);
    for (const ProbeFindings& probe : arm.probes)
        add(shown(probe.name), probe.summary);
    for (const ArmComparison& comparison : results.findings.comparisons)
        if (comparison.arm == index)
            add(QObject::tr("Against the control"), comparison.summary);
    add(QObject::tr("Forks"), arm.forks);
    for (const std::string& alert : arm.alerts)
        add(QObject::tr("Alert"), alert);
    for (const std::string& note : arm.notes)
        add(QObject::tr("Note"), note);
    add(QObject::tr("Next"), arm.next);
    if (arm.evidence)
        add(QObject::tr("Evidence"), std::string(nameOf(*arm.evidence)));
    const auto& starts = results.recording.starts;
    if (const auto start = std::ranges::find(starts, index, &Start::arm); start != starts.end())
        for (const Fact& fact : start->facts)
            add(shown(fact.name), fact.value);
    return lines;
}

} // namespace

QString Results::armName(int arm) const {
    return shown(recording.study.arms.at(arm).name);
}

QString Results::describe(int answer) const {
    if (replies)
        return armName(armOf(answer));
    return armName(armOf(answer)) + ": " + shown(describeAnswer(recording, answer));
}

QString Results::stateName(int answer) const {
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

QString promptName(const Prompt& prompt, std::size_t longest) {
    return (prompt.body.empty() || prompt.decides() ? QString() : QObject::tr("(as it is) ")) +
           shown(shortened(prompt.text, longest));
}

ResultsPtr loadResults(const Path& path) {
    auto results = std::make_shared<Results>();
    results->path = path;
    results->file = std::make_shared<const RecordingFile>(path);
    results->resumable = kindOf(path) == FileKind::Recording;
    results->recording = results->file->load();
    results->findings = analyse(results->recording);
    return results;
}

ResultsPtr loadReplies(const std::vector<Path>& files) {
    SavedReplies saved = compareSavedReplies(files);
    return std::make_shared<Results>(
        Results{.recording = std::move(saved.recording), .findings = std::move(saved.findings), .replies = saved.pair});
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
    for (const std::string& note : results.findings.notes)
        parts << shownLines(note);
    for (int arm = 0; arm < std::ssize(results.findings.arms); ++arm)
        parts << armNotes(results, arm).join('\n');
    return parts.join("\n\n");
}

} // namespace neartie::ui
