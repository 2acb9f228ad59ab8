#include "report/first_screen.h"

#include "analysis/remedies.h"
#include "base/text.h"
#include "model/command_line.h"
#include "wording/arm_text.h"
#include "wording/pair_text.h"
#include "wording/probe_text.h"
#include "wording/terms.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

/// The values of these facts in the starts, each once.
std::string valuesIn(const std::vector<const Start*>& starts, std::initializer_list<const char*> names) {
    std::vector<std::string> values;
    for (const Start* start : starts)
        for (const char* name : names)
            if (std::string value = valueOf(start->facts, name);
                !value.empty() && std::ranges::count(values, value) == 0)
                values.push_back(std::move(value));
    return join(values, "; ");
}

std::string commandOf(Arm arm, int port) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : arm.env)
        parts.push_back(name + "=" + joinCommand(std::vector{value}));
    for (std::size_t index = 0; index < arm.command.size(); ++index)
        if (index > 0 && arm.command[index - 1] == "--port")
            arm.command[index] = "{port}";
        else if (arm.command[index].starts_with("--port="))
            arm.command[index] = "--port={port}";
    parts.push_back(arm.launched() ? joinCommand(arm.command)
                                   : "# Start the server that ran at " + arm.url + ", on port {port}.");
    // A masked home folder must stand outside the quotes, or no shell expands it.
    const std::string line = replaceAll(join(parts, " "), "'~/", "~/'");
    return replaceAll(replaceAll(line, "'{port}'", "{port}"), "{port}", std::to_string(port));
}

std::string causeOf(const Recording& recording, const Findings& findings, const FindingsText& text, ArmId arm) {
    if (findings.leadComparison && findings.comparisons[*findings.leadComparison].verdict == Verdict::Differs)
        return fmt::format("The change from the control to the arm “{}”.",
                           findings.arms[findings.comparisons[*findings.leadComparison].arm].name);
    const ArmFindings& found = findings.arms[arm];
    if (found.causes.empty())
        return found.suspects.empty() ? ""
                                      : fmt::format("Not settled. The suspects are {}.",
                                                    factorsInWords(found.suspects, recording.study.kind()).words);
    return capitalised(factorsInWords(found.causes, recording.study.kind()).words) + ". " +
           (text.investigation.cases.empty() ? "" : text.investigation.cases.front());
}

Facts findingsAtAGlance(const Recording& recording, const Findings& findings, const FindingsText& text) {
    const ArmId arm = worstArmOf(findings);
    const std::string ofArms = findings.leadComparison
                                   ? text.comparisons.at(findings.comparisons[*findings.leadComparison].arm).summary
                                   : text.arms[arm].figures;
    const bool differs = findings.verdict == Verdict::Differs;
    const bool traced = findings.leadTrace && findings.traces[*findings.leadTrace].origin;
    const bool cured = findings.investigation && findings.investigation->cure;
    std::string workaround = cured ? text.investigation.cure : "";
    for (const ArmFindings& each : givenArmsOf(findings))
        if (workaround.empty() && each.verdict == Verdict::NoDifferenceSeen && !causesGoneIn(each, findings).empty())
            workaround = fmt::format("With “{}”, no difference was seen.", each.name);
    Facts facts{{differs ? "How often" : "Measured", std::string(trim(text.investigation.changedText + " " + ofArms))},
                {"Cause", std::string(trim(causeOf(recording, findings, text, arm)))},
                {"Operator", traced    ? text.traces[*findings.leadTrace].headline
                             : differs ? "Not traced."
                                       : ""},
                {"Workaround", !workaround.empty() || !differs ? workaround
                               : findings.investigation && !findings.investigation->trials.empty()
                                   ? text.investigation.cure
                                   : "Not searched for."},
                {"Note", join(text.arms[arm].alerts, " ")}};
    std::erase_if(facts, [](const Fact& fact) { return fact.value.empty(); });
    return facts;
}

std::string outcomeInPlainWords(const ProbeFindings& probe) {
    const Tally& tally = probe.tally;
    if (probe.verdict == Verdict::NotMeasured || probe.verdict == Verdict::Inconclusive)
        return probe.verdict == Verdict::NotMeasured ? "not measured" : "inconclusive";
    if (probe.verdict == Verdict::NoDifferenceSeen)
        return fmt::format("identical in {0} of {0}{1}", grouped(tally.answers),
                           probe.condition.caveat == Caveat::None ? "" : ", but " + describe(probe.condition));
    return (tally.differing == 0
                ? std::string("different")
                : fmt::format("different in {} of {}", grouped(tally.differing), grouped(tally.answers))) +
           (probe.status == FactorStatus::Cause     ? ": A CAUSE"
            : probe.status == FactorStatus::Suspect ? ": a suspect"
                                                    : "");
}

} // namespace

FirstScreen firstScreenOf(const Recording& recording, const Findings& findings, const FindingsText& text) {
    FirstScreen screen{.findings = findingsAtAGlance(recording, findings, text)};
    std::vector<const Start*> starts;
    if (const auto& pair = findings.clearestPair) {
        starts = {&recording.startOf(pair->a), &recording.startOf(pair->b)};
        const auto label = [&](AnswerId id) {
            return (givenArmsOf(findings).size() > 1 ? recording.armOf(id).name + ", " : "") +
                   describeAnswer(recording, id);
        };
        if (const PairFindings judged = analysePair(recording, findings, pair->a, pair->b); judged.comparison.differs())
            screen.fork = pairSection(recording.payloadOf(pair->a), recording.payloadOf(pair->b), judged,
                                      label(pair->a), label(pair->b));
    } else if (!recording.starts.empty()) {
        starts = {&recording.starts.front()};
    }
    if (starts.empty())
        return screen;
    const std::string version = valuesIn(starts, {"Engine version"});
    screen.setup = {
        {"Version", std::string(trim(
                        contains(version, starts.front()->engine) ? version : starts.front()->engine + " " + version))},
        {"Machine", valuesIn(starts, {"GPU", "GPU driver", "CPU", "System", "Machine"})},
        {"Model", valuesIn(starts, {"Model"})}};
    for (Fact& fact : screen.setup)
        fact.value = fact.value.empty() ? "unknown" : fact.value;
    if (starts.front() == starts.back())
        starts.resize(1);
    screen.howToReproduce = "# in another terminal:\npython3 reproduce.py";
    for (int port = 8080; const Start* start : starts) {
        screen.commands.push_back(commandOf(recording.study.arms[start->arm], port));
        screen.howToReproduce += fmt::format(" http://127.0.0.1:{}", port++);
    }
    return screen;
}

Section summarySection(const Recording& recording, const Findings& findings) {
    const auto arms = givenArmsOf(findings);
    Table table{"summary", {"what was sent", "the answers were"}};
    for (const ProbeFindings& probe : arms.size() == 1 ? arms.front().get().probes : std::vector<ProbeFindings>())
        table.rows.push_back({wordsOfProbe(probe.name).title, outcomeInPlainWords(probe)});
    if (arms.size() > 1) {
        table.header = {"arm", "alone, against the control", "within the arm"};
        for (const ArmId id : IdRange<ArmId>(arms.size())) {
            const auto compared = std::ranges::find(findings.comparisons, id, &ArmComparison::arm);
            table.rows.push_back({findings.arms[id].name,
                                  compared != findings.comparisons.end()
                                      ? replaceAll(nameOf(compared->verdict), "-", " ")
                                  : id == ControlArm ? "(the control)"
                                                     : "not compared",
                                  outcomeOf(recording.study, findings.arms[id], "the answers")});
        }
    }
    return {.title = "What was tried", .tables = {std::move(table)}, .leading = true};
}

} // namespace neartie
