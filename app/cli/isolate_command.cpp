#include "commands.h"
#include "interrupt.h"
#include "output.h"
#include "progress_bar.h"

#include "base/text.h"
#include "import/study_file.h"
#include "report/comparison_sections.h"
#include "report/junit.h"
#include "search/isolate.h"
#include "wording/isolation_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie::cli {
namespace {

std::string nameOfSet(const std::vector<std::string>& switches) {
    return switches.empty() ? "(as it is)" : join(switches, "  ");
}

std::string outcomeOf(const Trial& trial) {
    return trial.serialises ? "repeats by taking turns" : replaceAll(nameOf(trial.verdict), "-", " ");
}

class TrialReporter : public IsolateObserver {
public:
    void trialBegan(const std::vector<std::string>& switches) override {
        m_bar.emplace(Study{.arms = {{.name = nameOfSet(switches)}}});
    }
    void trialEnded(const Trial& trial) override {
        m_bar.reset();
        printRemark(fmt::format("{}: {}", nameOfSet(trial.switches), outcomeOf(trial)));
    }
    void progressed(const Progress& progress) override { m_bar->progressed(progress); }

private:
    std::optional<ProgressBar> m_bar;
};

Json isolationToJson(const Isolation& isolation) {
    Json json{{"switches", isolation.switches ? Json(*isolation.switches) : Json()},
              {"serialises", isolation.serialises},
              {"complete", isolation.complete},
              {"summary", describe(isolation)},
              {"trials", Json::array()}};
    for (const Trial& trial : isolation.trials)
        json["trials"].push_back(
            {{"switches", trial.switches},
             {"verdict", nameOf(trial.verdict)},
             {"serialises", trial.serialises},
             {"rounds", trial.rounds},
             {"starts", trial.starts},
             {"recordings", std::vector<std::string>(trial.recordings.begin(), trial.recordings.end())}});
    return json;
}

Document isolationDocument(const Isolation& isolation) {
    Table table{"trials", {"switches", "result", "rounds", "starts", "tokens/s at width", "recording"}};
    Section section{.title = "Trials"};
    for (const Trial& trial : isolation.trials) {
        table.rows.push_back({nameOfSet(trial.switches), outcomeOf(trial), grouped(trial.rounds), grouped(trial.starts),
                              spreadText(trial.timings.tokensPerSecondAtWidest), trial.recordings.back().string()});
        if (trial.verdict == Verdict::Inconclusive)
            section.items.push_back(fmt::format("{}: {}", nameOfSet(trial.switches), describe(trial)));
    }
    section.tables.push_back(std::move(table));
    return {.lead = {describe(isolation)}, .sections = {std::move(section)}};
}

} // namespace

int isolateCommand(const Arguments& arguments) {
    const Study study = loadStudy(arguments.inputs.front());
    const std::stop_token stop = stopOnInterrupt();
    Isolation isolation;
    {
        TrialReporter reporter;
        isolation =
            isolate(study, {arguments.switches, recordingPath(study, arguments), arguments.resume}, reporter, stop);
    }
    arguments.json ? printJson(isolationToJson(isolation)) : printDocument(isolationDocument(isolation));
    writeJunit(arguments, toJunit("isolate", isolation.switches ? Verdict::NoDifferenceSeen : Verdict::Differs,
                                  describe(isolation)));
    return isolation.switches ? NoDifference : Differs;
}

} // namespace neartie::cli
