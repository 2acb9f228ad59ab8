#include "import/drafts.h"

#include "base/error.h"
#include "base/text.h"
#include "engines/engine.h"
#include "hosts/host.h"
#include "hosts/launch_context.h"
#include "http/endpoint.h"
#include "import/curl_command.h"
#include "model/command_line.h"
#include "model/names.h"
#include "model/variations.h"

#include <algorithm>

namespace neartie {
namespace {

/// Some engines take their port from a variable, which their template names.
void tellOfPort(Arm& arm) {
    const std::string program = Path(arm.command.front()).filename().string();
    for (const Engine& engine : engines()) {
        if (!engine.launchTemplate.command.starts_with(program + " "))
            continue;
        for (const auto& [name, value] : engine.launchTemplate.env) {
            if (!contains(value, "{port}"))
                continue;
            if (const auto [place, added] = arm.env.emplace(name, value); !added)
                arm.url = place->second;
            return;
        }
    }
    arm.command.insert(arm.command.end(), {"--port", "{port}"});
}

/// Each flag with its values, each variable, and each word before the first flag.
std::vector<std::string> launchParts(const Arm& arm) {
    std::vector<std::string> parts;
    if (arm.invariant)
        parts.emplace_back(InvariantSwitch);
    for (const auto& [name, values] : flagsOf(arm.command))
        parts.emplace_back(trim(name + " " + join(values, " ")));
    for (const auto& [name, value] : arm.env)
        parts.emplace_back(name).append("=").append(value);
    return parts;
}

} // namespace

void Preset::applyTo(Study& study) const {
    study.starts = starts;
    study.rounds = rounds;
    study.widths = widths;
    study.request.maxTokens = maxTokens;
}

bool Preset::describes(const Study& study) const {
    return study.starts == starts && study.rounds == rounds && study.widths == widths &&
           study.request.maxTokens == maxTokens;
}

const std::vector<Preset>& presets() {
    static const std::vector<Preset> all{{"quick", 2, 2, {1, 2, 4}, 32},
                                         {"standard", 5, 4, {1, 2, 4, 8}, 64},
                                         {"thorough", 8, 10, {1, 2, 4, 8, 16, 32}, 256}};
    return all;
}

Study Question::appliedTo(Study study) const {
    study.probes = probes;
    study.starts = starts;
    study.load.reset();
    if (std::ranges::count(probes, probe::Load) > 0)
        study.load = {.answers = 200, .concurrency = 16};
    // One short prompt says little about a change.
    if (fewestArms > 1 && study.prompts == std::vector{defaultPrompts().front()})
        study.prompts = defaultPrompts();
    if (study.arms.size() < fewestArms) {
        study.arms.push_back(study.arms.front());
        study.arms.back().name = nameByDifference(study.arms.front(), study.arms.back());
    }
    return study;
}

const std::vector<Question>& questions() {
    static const std::vector<Question> all{{"vary",
                                            "Why do my answers vary?",
                                            "Tries batches, other requests, the cache and restarts, one by one.",
                                            {},
                                            2},
                                           {"safe",
                                            "Is this flag or build safe?",
                                            "Sets a changed command against the control, alone and in batches.",
                                            {probe::Repeat, probe::Quality},
                                            2,
                                            2},
                                           {"load",
                                            "Does it repeat under load?",
                                            "Asks 200 times, 16 at once, among other traffic.",
                                            {probe::Repeat, probe::Load},
                                            1}};
    return all;
}

Arm armFromCommand(std::string_view command, std::vector<std::string> ssh) {
    Arm arm{.ssh = std::move(ssh)};
    const auto spelled = [&](const std::string& word) { return arm.ssh.empty() ? withHomeSpelledOut(word) : word; };
    for (const std::string& word : splitCommand(command)) {
        const std::size_t equals = word.find('=');
        if (arm.launched() || (!isAssignment(word) && word != "$" && word != "env"))
            arm.command.push_back(spelled(word));
        else if (equals != std::string::npos)
            arm.env[word.substr(0, equals)] = spelled(word.substr(equals + 1));
    }
    // What Neartie prints as a cure can be pasted back.
    if (const auto words = arm.command.begin();
        arm.command.size() > 2 && Path(words[0]).filename() == "neartie" && words[1] == "invariant") {
        arm.command.erase(words, words + (words[2] == "--" ? 3 : 2));
        arm.invariant = true;
    }
    if (!arm.launched())
        throw Error("There is no program in that. Paste a server's command, its URL, or a curl command.");
    arm.name = Path(arm.command.front()).filename().string();
    if (!mentions(arm, "{port}") && !fixedPortOf(arm))
        tellOfPort(arm);
    return arm;
}

bool isPastedAddress(std::string_view text) {
    if (text.find_first_of(" \t\n") != std::string_view::npos)
        return false;
    const std::string_view host = text.substr(0, text.find('/'));
    return contains(host, ":") || host == "localhost";
}

Study studyOfCommand(std::string_view command, std::vector<std::string> ssh) {
    Study study{.prompts = {defaultPrompts().front()}, .arms = {armFromCommand(command, std::move(ssh))}};
    study.name = study.arms.front().name;
    presets().front().applyTo(study);
    return study;
}

PastedStudy studyFromPaste(std::string_view text) {
    text = trim(text);
    if (looksLikeCurl(text))
        return studyFromCurl(text);
    if (isPastedAddress(text)) {
        Endpoint::parse(text);
        return {checkStudy(std::string(text))};
    }
    return {studyOfCommand(text)};
}

Arm withModel(Arm arm, const std::string& model) {
    if (!arm.launched()) {
        arm.model = model;
        return arm;
    }
    std::vector<std::string>& words = arm.command;
    // From the end, because Python's own -m comes before the server's.
    for (std::size_t index = words.size() - 1; index > 0; --index) {
        const std::string& before = words[index - 1];
        const bool module = index == 2 && contains(words.front(), "python");
        if (words[index].starts_with("--model=")) {
            words[index] = "--model=" + model;
            return arm;
        }
        if ((before == "-m" && !module) || before == "--model" || before == "--model-path" ||
            (before == "serve" && !words[index].starts_with('-'))) {
            words[index] = model;
            return arm;
        }
    }
    words.insert(words.end(), {"--model", model});
    return arm;
}

std::vector<std::string> differencesFrom(const Arm& control, const Arm& arm) {
    std::vector<std::string> differences;
    const auto note = [&differences](bool differs, const std::string& what) {
        if (differs)
            differences.push_back(what);
    };
    const std::vector<std::string> theirs = launchParts(control);
    const std::vector<std::string> ours = launchParts(arm);
    for (const std::string& part : ours)
        note(std::ranges::count(theirs, part) == 0, "+ " + part);
    for (const std::string& part : theirs)
        note(arm.launched() && std::ranges::count(ours, part) == 0, "− " + part);
    note(differences.empty() && arm.launched() && ours != theirs, "the order of the flags");
    note(!arm.runsInSamePlaceAs(control), arm.runsElsewhere() ? arm.place() : "on this machine");
    note(arm.url != control.url, "URL");
    note(arm.engine != control.engine, "engine");
    note(arm.model != control.model, "model");
    note(arm.apiKeyEnv != control.apiKeyEnv, "key variable");
    note(arm.headers != control.headers, "headers");
    note(arm.cwd != control.cwd, "folder");
    note(arm.fresh != control.fresh || arm.edits != control.edits, "fresh files");
    note(arm.stop != control.stop, "stop command");
    note(arm.request != control.request, "request keys");
    note(arm.widths != control.widths, "widths");
    return differences;
}

std::string nameByDifference(const Arm& control, const Arm& arm) {
    std::vector<std::string> added;
    std::vector<std::string> others;
    for (const std::string& difference : differencesFrom(control, arm)) {
        if (difference.starts_with("+ "))
            added.push_back(difference.substr(2));
        else
            others.push_back(difference == "URL"     ? arm.url
                             : difference == "model" ? arm.model
                                                     : replaceAll(difference, "− ", "without "));
    }
    const std::string name(trim(added.empty() ? join(others, ", ") : join(added, " ")));
    // Two builds or models differ at the end of their paths.
    constexpr std::size_t Longest = 48;
    return name.empty()             ? "same as the control"
           : name.size() <= Longest ? name
                                    : "…" + name.substr(characterStart(name, name.size() - Longest));
}

std::string unusedArmName(const std::vector<Arm>& arms, const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; std::ranges::find(arms, name, &Arm::name) != arms.end(); ++number)
        name = wanted + " (" + std::to_string(number) + ")";
    return name;
}

} // namespace neartie
