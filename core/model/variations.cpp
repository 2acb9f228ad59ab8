#include "model/variations.h"

#include "base/json.h"
#include "base/patterns.h"
#include "base/text.h"
#include "model/command_line.h"
#include "model/filler.h"
#include "model/request_body.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>
#include <utility>

namespace neartie {
namespace {

/// 0 unless the whole text is a number that fits.
int wholeNumber(const std::string& text) {
    const std::int64_t number = integerOf(parseJsonOrNull(text)).value_or(0);
    return number > 0 && number <= 2'000'000 ? static_cast<int>(number) : 0;
}

Arm armAt(Arm arm, const std::string& name, const std::string& value, bool several) {
    const auto fill = [&](std::string& text) { text = replaceAll(text, "{" + name + "}", value); };
    std::ranges::for_each(arm.command, fill);
    std::ranges::for_each(arm.ssh, fill);
    if (arm.slurm)
        std::ranges::for_each(*arm.slurm, fill);
    for (auto* table : {&arm.env, &arm.edits})
        for (auto& entry : *table)
            fill(entry.second);
    if (name == "max_tokens")
        arm.request.maxTokens = wholeNumber(value);
    arm.name = fmt::format("{}{} = {}", several ? arm.name + ", " : "", name, value);
    arm.sweepValue = value;
    return arm;
}

} // namespace

Study expandSweep(Study study) {
    if (!study.sweep || std::exchange(study.sweep->expanded, true))
        return study;
    const Sweep& sweep = *study.sweep;
    if (sweep.name == "prompt_tokens") {
        for (const Prompt& prompt : std::exchange(study.prompts, {}))
            for (const std::string& value : sweep.values)
                study.prompts.push_back(paddedTo(prompt, wholeNumber(value)));
        return study;
    }
    const bool several = study.arms.size() > 1;
    for (const Arm& arm : std::exchange(study.arms, {})) {
        if (sweep.name != "max_tokens" && !mentions(arm, "{" + sweep.name + "}"))
            study.arms.push_back(arm);
        else
            for (const std::string& value : sweep.values)
                study.arms.push_back(armAt(arm, sweep.name, value, several));
    }
    return study;
}

std::string switchThatRemoves(std::string_view name) {
    return fmt::format("{} {}", Without, name);
}

bool isRemoval(std::string_view text) {
    static const Pattern removal(switchThatRemoves(R"([\w.-]+)"));
    return removal.matches(text);
}

bool holdsNoValue(std::string_view text) {
    return isRemoval(text) || text == InvariantSwitch;
}

bool onlyRemoves(const Arm& arm) {
    return arm.isTrial() && std::ranges::all_of(arm.switches, isRemoval);
}

Arm withSwitches(Arm arm, std::span<const std::string> words) {
    bool afterFlag = false;
    for (auto next = words.begin(); next != words.end();) {
        const std::string& word = *next++;
        if (word == Without && next != words.end()) {
            arm.env.erase(*next);
            arm.command = withoutFlag(arm.command, *next++);
            afterFlag = false;
            continue;
        }
        if (const bool isWhole = next != words.end() && fmt::format("{} {}", word, *next) == InvariantSwitch;
            isWhole || (!afterFlag && word == "invariant")) {
            arm.invariant = true;
            next += isWhole ? 1 : 0;
            afterFlag = false;
            continue;
        }
        // After a flag, `a=b` is that flag's value, unless it is in capitals as variables are.
        const std::string name = word.substr(0, word.find('='));
        if (!afterFlag && word.starts_with(RequestField) && name != word) {
            const std::string value = word.substr(name.size() + 1);
            const Json parsed = parseJsonOrNull(value);
            const Json field{{name.substr(RequestField.size()), parsed.is_null() ? Json(value) : parsed}};
            arm.request.extra =
                RequestOverrides{.extra = dumpJson(field)}.appliedTo({.extra = arm.request.extra}).extra;
        } else if (isAssignment(word) && (!afterFlag || std::ranges::none_of(name, [](unsigned char letter) {
                       return std::islower(letter);
                   })))
            arm.env[name] = word.substr(name.size() + 1);
        else
            arm.command.push_back(word);
        afterFlag = word.starts_with('-');
    }
    return arm;
}

Arm stoppingWithin(std::optional<Seconds> longest, Arm arm) {
    if (longest && arm.stop.empty())
        arm.stopTimeoutSeconds = std::min(arm.stopTimeoutSeconds, longest->count());
    return arm;
}

Arm trialOf(Arm control, std::vector<std::string> switches) {
    // "without -a -b" would read as if it took both away.
    std::stable_partition(switches.begin(), switches.end(), std::not_fn(isRemoval));
    for (const std::string& each : switches)
        control = withSwitches(std::move(control), splitCommand(each));
    control.name = join(switches, " ");
    control.switches = switches;
    control.compare = false;
    control.sweepValue.clear();
    return control;
}

Study givenPartOf(Study study) {
    std::erase_if(study.prompts, std::mem_fn(&Prompt::wasAdded));
    std::erase_if(study.arms, std::mem_fn(&Arm::isTrial));
    study.investigation.reset();
    return study;
}

Study withAdditionsOf(const Study& investigated, Study given) {
    given.investigation = investigated.investigation;
    std::ranges::copy_if(investigated.prompts, std::back_inserter(given.prompts), &Prompt::wasAdded);
    for (const ArmId id : investigated.armIds())
        if (const Arm& arm = investigated.arms[id]; arm.isTrial())
            given.arms.insert(given.arms.begin() + std::min<std::ptrdiff_t>(id, std::ssize(given.arms)), arm);
    return given;
}

bool hasSwitch(const Arm& arm, std::string_view text) {
    if (isRemoval(text) || text.starts_with(RequestField))
        return withSwitches(arm, splitCommand(text)) == arm;
    const Arm bare = withSwitches({}, splitCommand(text));
    const auto isSet = [own = flagsOf(arm.command)](const Flag& flag) { return std::ranges::count(own, flag) > 0; };
    return std::ranges::all_of(flagsOf(bare.command), isSet) && std::ranges::includes(arm.env, bare.env) &&
           (arm.invariant || !bare.invariant);
}

bool mentions(const Arm& arm, std::string_view placeholder) {
    const auto has = [&](const std::string& text) { return contains(text, placeholder); };
    const auto valueHas = [&](const auto& entry) { return has(entry.second); };
    return std::ranges::any_of(arm.command, has) || std::ranges::any_of(arm.env, valueHas) ||
           std::ranges::any_of(arm.edits, valueHas) || has(arm.place());
}

Prompt paddedTo(Prompt prompt, int tokens) {
    const auto words = static_cast<int>(split(prompt.text, ' ').size());
    // Every ninth word ends a sentence, and its full stop is a token too.
    return prefixed(std::move(prompt), fillerText(std::max((tokens - words) * 9 / 10, 1), 1));
}

Prompt prefixed(Prompt prompt, const std::string& words) {
    if (prompt.answers().hasOptions) {
        Json body = parseJson(prompt.body);
        Json& state = body["state"];
        state = state.is_string() ? Json(words + "\n\n" + textOf(state)) : Json{{"preamble", words}, {"state", state}};
        return {.text = prompt.text, .body = dumpJson(body), .route = prompt.route};
    }
    if (prompt.answers().hasInputs) {
        Json inputs = inputsOf(parseJson(prompt.body));
        for (Json& input : inputs)
            input = input.is_string() ? Json(words + "\n\n" + textOf(input)) : input;
        return withInputs(prompt, inputs);
    }
    prompt.turns.clear();
    prompt.body.clear();
    prompt.route.clear();
    if (prompt.messages.empty()) {
        prompt.text = words + "\n\n" + prompt.text;
        return prompt;
    }
    Json messages = parseJson(prompt.messages);
    Json& content = messages[0]["content"];
    if (content.is_array())
        content.insert(content.begin(), Json{{"type", "text"}, {"text", words}});
    else
        content = words + "\n\n" + textOf(content);
    prompt.messages = dumpJson(messages);
    return prompt;
}

} // namespace neartie
