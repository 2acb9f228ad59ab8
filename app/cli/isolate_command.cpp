#include "measuring.h"
#include "output.h"

#include "report/investigation_sections.h"
#include "report/junit.h"
#include "search/earlier_recording.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie::cli {
namespace {

/// The confirmed trial that leaves nothing to differ, if there is one.
const Trial* wholeCureOf(const Investigation& found) {
    const Trial* best = found.cure ? &found.trials[*found.cure] : nullptr;
    return best != nullptr && best->confirmed && best->curesAll() ? best : nullptr;
}

Json trialsToJson(const Recording& recording, const Findings& findings, const Path& file) {
    const auto row = [&](ArmId id, Verdict verdict, bool serialises) {
        return Json{{"switches", recording.study.arms[id].switches},
                    {"verdict", nameOf(verdict)},
                    {"serialises", serialises},
                    {"rounds", findings.arms[id].covered.rounds},
                    {"starts", findings.arms[id].starts},
                    {"recordings", Json::array({file.string()})}};
    };
    const Verdict asItIs = findings.arms.front().verdict;
    Json trials =
        Json::array({row(ControlArm, asItIs == Verdict::NotMeasured ? Verdict::Inconclusive : asItIs, false)});
    for (const Trial& trial : findings.investigation.value().trials)
        trials.push_back(row(trial.arm, trial.verdict, trial.serialises));
    return trials;
}

/// Goes on from a copy of a recording of the study, so that what has been found is not looked for again.
void reuseEarlierRecording(const Study& study, RunOptions& options) {
    const std::optional<Path> earlier = newestRecordingOf(
        study, options.out.parent_path(),
        options.investigation.value().switches.empty() ? EarlierTrials::Welcome : EarlierTrials::Unwanted);
    if (!earlier)
        return;
    std::filesystem::copy_file(*earlier, options.out);
    options.resume = true;
    printRemark(fmt::format("Going on from a copy of {}. To measure everything anew, give --out.", earlier->string()));
}

} // namespace

int isolateCommand(const Arguments& arguments) {
    if (arguments.gate == "matches-control")
        throw Error(
            "isolate asks whether one arm can be made to repeat, and compares none with a control. Leave out --gate, or use neartie run.");
    const Study given = studyOfFile(arguments.inputs.front());
    RunOptions options = runOptionsOf(given, arguments);
    options.budget = budgetOf(arguments, std::nullopt);
    options.investigation = {limitsOfPlan(given), arguments.switches, InvestigationOptions::Goal::Cure};
    checkInvestigation(given, *options.investigation);
    if (arguments.out.empty() && !arguments.seed)
        reuseEarlierRecording(given, options);
    const auto [recording, study, sentAnything] =
        measure(studyToInvestigate(given, options.resume ? std::optional(options.out) : std::nullopt), options);

    const Findings findings = analyse(recording);
    const FindingsText text = textOf(recording, findings);
    // An earlier pass says nothing of the server as it is now.
    const bool repeats =
        findings.complete && sentAnything && findings.arms.front().verdict == Verdict::NoDifferenceSeen;
    const Trial* cure = wholeCureOf(findings.investigation.value());
    const std::string summary =
        fmt::format("{}{} {}", repeats ? "The arm needs no switch. " : "", text.headline, text.detail);
    if (arguments.json) {
        printJson({{"switches", repeats           ? Json::array()
                                : cure != nullptr ? Json(recording.study.arms[cure->arm].switches)
                                                  : Json()},
                   {"serialises", cure != nullptr && cure->serialises},
                   {"complete", findings.complete},
                   {"summary", summary},
                   {"trials", trialsToJson(recording, findings, options.out)}});
    } else {
        Document document{.lead = text.notes,
                          .sections = {casesSection(recording, findings), trialsSection(findings, text)}};
        std::erase_if(document.sections, [](const Section& section) { return section.tables.empty(); });
        document.lead.insert(document.lead.begin(), summary);
        if (!sentAnything)
            document.lead.emplace_back(NothingWasMeasured);
        printDocument(document, arguments.all);
    }
    printWhereRecorded(options.out);
    const bool cured = repeats || cure != nullptr;
    writeJunit(arguments, toJunit("isolate", cured ? Verdict::NoDifferenceSeen : Verdict::Differs, summary));
    return cured ? NoDifference : Differs;
}

} // namespace neartie::cli
