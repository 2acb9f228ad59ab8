#include "measuring.h"

#include "report/investigation_to_json.h"

namespace neartie::cli {

/// An investigation that keeps to the study's own sizes, and whose exit status says whether a cure was found.
int isolateCommand(const Arguments& arguments) {
    if (arguments.gate == "matches-control")
        throw Error(
            "isolate asks whether one arm can be made to repeat, and compares none with a control. Leave out --gate, or use neartie run.");
    const Study given = studyOfFile(arguments.inputs.front());
    if (!given.arms.front().launched())
        throw Error("Switches can be tried only on a server that Neartie starts. Give the first arm a `command`.");
    RunOptions options = runOptionsOf(given, arguments);
    options.budget = budgetOf(arguments, std::nullopt);
    options.investigation = {limitsOfPlan(given), arguments.switches,
                             arguments.switches.empty() ? EngineRemedies::Try : EngineRemedies::Skip, false};
    Result result =
        measure(studyToInvestigate(given, options.resume ? std::optional(options.out) : std::nullopt), options);

    const std::optional<Trial>& cure = result.findings.cure;
    const bool repeats = verdictAt(result.findings, Gate::Repeats) == Verdict::NoDifferenceSeen;
    const bool cured = cure && cure->confirmed && cure->curesAll();
    Json trials = investigationToJson(result.recording, result.findings.investigation.value())["trials"];
    trials.insert(trials.begin(), Json{{"switches", Json::array()},
                                       {"verdict", nameOf(verdictAt(result.findings, Gate::Repeats))},
                                       {"serialises", false}});
    result.keys.update({{"switches", repeats ? Json::array()
                                     : cured ? Json(result.recording.study.arms[cure->arm].switches)
                                             : Json()},
                        {"serialises", cured && cure->serialises},
                        {"summary", result.text.headline + " " + result.text.detail()},
                        {"trials", trials}});
    result.answer = repeats || cured ? Verdict::NoDifferenceSeen : Verdict::Differs;
    return printRecorded(std::move(result), arguments, options.out);
}

} // namespace neartie::cli
