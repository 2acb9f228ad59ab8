#include "support/measure.h"

#include "model/command_line.h"
#include "store/recording_file.h"

#include "analysis/spending.h"
#include "base/clock.h"
#include <algorithm>
#include <stdexcept>

namespace neartie::test {

Study quickStudy(Arm arm) {
    return {.name = "quick",
            .probes = {"repeat", "width"},
            .starts = 1,
            .rounds = 2,
            .widths = {1, 4},
            .prompts = {{.text = "Tell me a story"}},
            .request = {.maxTokens = 20, .timeoutSeconds = 60},
            .arms = {std::move(arm)}};
}

Arm attachedTo(const FakeServer& server, std::string name) {
    return {.name = std::move(name), .url = server.url()};
}

Arm launching(const std::string& program, const std::string& flags, std::string name) {
    Arm arm{.name = name.empty() ? program + " " + flags : std::move(name),
            .command = splitCommand("--port {port} " + flags)};
    arm.command.insert(arm.command.begin(), (programFolder() / program).string());
    return arm;
}

Measured::Measured(const Study& study, RunOptions options) {
    options.out = file;
    RunObserver nobody;
    Run(study, options).execute(nobody, {});
    recording = RecordingFile(file).load();
    findings = analyse(recording);
    text = textOf(recording, findings);
}

std::int64_t Measured::tokensOfAllArms() const {
    std::int64_t tokens = 0;
    for (const ArmId id : recording.study.armIds())
        tokens += spendingOf(recording, id).generatedTokens;
    return tokens;
}

std::string Measured::story(std::size_t index) const {
    std::string story = armText(index).headline + " " + armText(index).rate + " " + armText(index).caveats;
    for (const ProbeFindings& each : arm(index).probes)
        story += "\n" + each.name + ": " + summary(each.name, index);
    return story;
}

const ProbeFindings& Measured::probe(std::string_view name, std::size_t index) const {
    if (const ProbeFindings* found = arm(index).probe(name))
        return *found;
    throw std::out_of_range("no such probe");
}

const Cell& Measured::cell(std::string_view probeName, int width, std::size_t index) const {
    for (const Cell& each : arm(index).cells)
        if (each.probe == probeName && each.width == width)
            return each;
    throw std::out_of_range("no such cell: " + verdictOf(text));
}

std::string verdictOf(const FindingsText& text) {
    std::string verdict = text.headline;
    for (const Fact& line : text.lines())
        verdict += "\n" + line.name + ": " + line.value;
    return verdict;
}

Study defaultStudyOfLab(const std::string& flags) {
    return {.name = "lab", .prompts = defaultPrompts(), .arms = {launching("neartie-lab", flags, "lab")}};
}

RunOptions investigating(Limits limits, std::vector<std::string> switches) {
    return {.budget = Seconds(DefaultBudgetSeconds), .investigation = {{limits, std::move(switches)}}};
}

Measured measureFake(FakeOptions options, const std::function<void(Study&)>& adjust) {
    const FakeServer server(std::move(options));
    Study study = quickStudy(attachedTo(server));
    if (adjust)
        adjust(study);
    return Measured(study);
}

} // namespace neartie::test
