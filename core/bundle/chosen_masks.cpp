#include "bundle/chosen_masks.h"

#include "base/error.h"
#include "base/text.h"
#include "store/mask_marks.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

using ListedState = ListedValue::State;

std::vector<NamedValue> recordedValues(const Recording& recording) {
    std::vector<NamedValue> values = namedValuesOf(recording.study);
    std::set<std::string> environments;
    for (const Start& start : recording.starts)
        if (const std::string lines(valueOf(start.facts, "Environment")); environments.insert(lines).second)
            std::ranges::move(namedValuesOfEnvironment(lines), std::back_inserter(values));
    for (const Arm& arm : recording.study.arms)
        if (!arm.model.empty())
            values.push_back({"model", arm.model, Sensitivity::Harmless, "model"});
    return values;
}

/// What the marks of a recording stand for, by name and mark.
std::map<std::pair<std::string, std::string>, std::string> valuesBehindMarks(const std::optional<Study>& source) {
    std::map<std::pair<std::string, std::string>, std::string> values;
    if (!source)
        return values;
    const Masker masker(*source);
    for (const std::vector<NamedValue>& list : {namedValuesOf(*source), inheritedValues()})
        for (const NamedValue& each : list)
            if (each.sensitivity != Sensitivity::Harmless)
                values.try_emplace({each.name, masker.markOf(each.value)}, each.value);
    return values;
}

} // namespace

bool isChosen(const std::vector<std::string>& choices, std::string_view name) {
    const std::string_view bare = name.substr(std::min(name.find_first_not_of('-'), name.size()));
    return std::ranges::any_of(choices, [&](const std::string& choice) { return choice == name || choice == bare; });
}

void addListed(std::vector<ListedValue>& listed, const std::string& name, const std::string& value, ListedState state) {
    auto entry =
        std::ranges::find_if(listed, [&](const ListedValue& each) { return each.name == name && each.state == state; });
    if (entry == listed.end())
        entry = listed.insert(entry, {name, {}, state});
    if (std::ranges::find(entry->values, value) == entry->values.end())
        entry->values.push_back(value);
}

ChosenMasks chooseMasks(const Recording& recording, const MaskChoices& choices) {
    const auto behindMarks = valuesBehindMarks(choices.source);
    std::vector<NamedValue> values;
    std::vector<std::pair<NamedValue, std::string>> restored;
    std::vector<ListedValue> listed;
    SparedValues spared;
    for (NamedValue each : recordedValues(recording)) {
        const bool unmasked = isChosen(choices.unmask, each.name);
        if (markLength(each.value) > 0) {
            const auto known = behindMarks.find({each.name, each.value});
            const bool restores = known != behindMarks.end() && unmasked;
            if (restores)
                restored.emplace_back(each, known->second);
            addListed(listed, each.name, restores ? known->second : each.value,
                      known == behindMarks.end() ? ListedState::NeverStored
                      : restores                 ? ListedState::Kept
                                                 : ListedState::Masked);
            continue;
        }
        if (unmasked) {
            each.sensitivity = Sensitivity::Harmless;
            spared.insert(each.value);
        } else if (each.sensitivity == Sensitivity::Harmless && isChosen(choices.mask, each.name)) {
            each.sensitivity = Sensitivity::Unknown;
            // The user wants it gone, so it goes everywhere, unless it is too common to mean this value there.
            if (each.name == "model" || (each.value.size() > 3 && !isNumeric(each.value)))
                each.lead.clear();
            // Facts and replies name a model by its file alone.
            if (const std::string file = Path(each.value).filename(); file != each.value && file.size() > 3)
                values.push_back({each.name, file, Sensitivity::Unknown, {}});
        }
        addListed(listed, each.name, each.value,
                  each.sensitivity == Sensitivity::Harmless ? ListedState::Kept : ListedState::Masked);
        values.push_back(std::move(each));
    }
    for (const std::string& text : choices.mask) {
        const auto named = [&](const ListedValue& each) { return isChosen({text}, each.name); };
        if (trim(text).empty() || std::ranges::any_of(listed, named))
            continue;
        // Without a lead it is masked wherever it stands as a word.
        values.push_back({text, text, Sensitivity::Unknown, {}});
        addListed(listed, text, text, ListedState::Masked);
    }
    // The variables that steer engines here need not be those of the machine that recorded.
    std::ranges::copy_if(inheritedValues(), std::back_inserter(values),
                         [](const NamedValue& each) { return each.sensitivity == Sensitivity::Secret; });
    Masker masker(values, std::move(spared));
    for (const auto& [marked, value] : restored)
        masker.restore(marked, value);
    return {std::move(masker), std::move(listed)};
}

void checkUnmasked(const std::vector<ListedValue>& listed, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        const auto named = [&](const ListedValue& each) { return isChosen({name}, each.name); };
        const auto stored = [&](const ListedValue& each) { return named(each) && each.state == ListedState::Kept; };
        if (std::ranges::none_of(listed, named))
            throw Error(
                fmt::format("Nothing named \"{}\" is masked. `neartie export --dry-run` lists the names.", name));
        if (std::ranges::none_of(listed, stored))
            throw Error(fmt::format("{} cannot be unmasked: its value was never stored in the recording. If it is "
                                    "harmless, give it in the text that goes with the bundle.",
                                    name));
    }
}

} // namespace neartie
