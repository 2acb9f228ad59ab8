#include "masking/redactor.h"

#include "base/error.h"
#include "base/text.h"
#include "masking/marks.h"
#include "replies/framing.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace neartie {
namespace {

using ListedState = ListedValue::State;

/// The dashes of a flag may be left out.
bool isChosen(const std::vector<std::string>& choices, std::string_view name) {
    const std::string_view bare = name.substr(std::min(name.find_first_not_of('-'), name.size()));
    return !name.empty() &&
           std::ranges::any_of(choices, [&](const std::string& choice) { return choice == name || choice == bare; });
}

void addListed(std::vector<ListedValue>& listed, const std::string& name, const std::string& value, ListedState state) {
    constexpr std::size_t MostValuesOfAName = 20;
    auto entry =
        std::ranges::find_if(listed, [&](const ListedValue& each) { return each.name == name && each.state == state; });
    if (entry == listed.end())
        entry = listed.insert(entry, {name, {}, state});
    if (entry->values.size() < MostValuesOfAName && std::ranges::count(entry->values, value) == 0)
        entry->values.push_back(value);
}

void checkUnmasked(const std::vector<ListedValue>& listed, const std::string& name) {
    const auto named = [&](const ListedValue& each) { return isChosen({name}, each.name); };
    if (std::ranges::none_of(listed, named))
        throw Error(fmt::format("Nothing named \"{}\" is masked. `neartie export --dry-run` lists the names.", name));
    if (std::ranges::none_of(listed,
                             [&](const ListedValue& each) { return named(each) && each.state == ListedState::Kept; }))
        throw Error(fmt::format("{} cannot be unmasked: its value was never stored in the recording. If it is "
                                "harmless, give it in the text that goes with the bundle.",
                                name));
}

/// The fields of a reply that make up its fingerprint.
bool holdsEvidence(std::string_view key) {
    static const Pattern evidence(
        "choices|content|message|response|thinking|text|generated_text|tokens?|top_tokens|details|logprobs|"
        "completion_probabilities|meta_info|answers|stop_type|done_reason|prompt_logprobs|id|output|delta|item|"
        "content_block|data|results|embedding");
    return evidence.matches(key);
}

} // namespace

Redactor::Redactor(const Recording& recording, MaskChoices choices)
    : m_choices(std::move(choices)), m_masker(recording.study),
      m_rewriter(
          {[this](const NamedValue& each) { return substituteFor(each); },
           [this](std::string_view label) { return text(m_masker.mask(Study{.name = std::string(label)}).name); },
           [this](std::string_view prompt) { return m_chosenTexts.replacedIn(prompt); }}) {
    if (m_choices.source) {
        const Masker original(*m_choices.source);
        for (const NamedValue& each : original.maskedValues())
            m_originalValues[{each.name, original.substituteFor(each)}] = each.value;
    }
    learnFrom(recording);
    for (const std::string& chosen : m_choices.mask) {
        if (trim(chosen).empty() ||
            std::ranges::any_of(m_listed, [&](const ListedValue& each) { return isChosen({chosen}, each.name); }))
            continue;
        m_chosenTexts.add({.value = chosen}, taggedMark(chosen));
        addListed(m_listed, chosen, chosen, ListedState::Masked);
    }
    for (const std::string& name : m_choices.unmask)
        checkUnmasked(m_listed, name);
}

void Redactor::learnFrom(const Recording& recording) {
    const auto keep = [](std::string_view text) { return std::string(text); };
    const Rewriter finder({[this](const NamedValue& each) {
                               learn(each);
                               return each.value;
                           },
                           keep, keep});
    finder.study(recording.study);
    for (const Start& start : recording.starts)
        for (const Fact& fact : start.facts)
            if (!finder.fact(fact))
                finder.places(fact.value);
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    for (const std::string_view name : {std::string_view(host.data()), split(host.data(), '.').front()})
        if (name.size() > 2)
            finder.host(name);
    // Those of Neartie's own environment are in no study.
    for (const NamedValue& each : m_masker.maskedValues())
        if (each.sensitivity == Sensitivity::Secret && !isChosen(m_choices.unmask, each.name))
            m_echoes.add(each, m_masker.substituteFor(each));
}

void Redactor::learn(const NamedValue& value) {
    const std::string substitute = substituteFor(value);
    const bool wasMark = markLength(value.value) > 0;
    // It is readable in the bundle if it was restored from a mark, or left unchanged.
    const bool kept = wasMark ? substitute != value.value : substitute == value.value;
    if (kept)
        m_keptWords.insert(substitute);
    if (value.name.empty())
        return;
    addListed(m_listed, value.name, kept ? substitute : value.value,
              kept                                                               ? ListedState::Kept
              : wasMark && !m_originalValues.contains({value.name, value.value}) ? ListedState::NeverStored
                                                                                 : ListedState::Masked);
    // Users and folders are masked where they stand in an address or a path. As bare words they may be ordinary ones.
    const bool byPlace = value.sensitivity == Sensitivity::Private && value.lead.empty() &&
                         (value.name != "host" || isKnownWord(value.value));
    if (kept || wasMark || byPlace)
        return;
    m_echoes.add(value, substitute);
    // The user wants it gone, so it goes everywhere, unless it is too common to mean this value there. Facts and
    // replies name a model by its file alone.
    if (value.sensitivity == Sensitivity::Harmless)
        for (const std::string& spelling : {value.value, Path(value.value).filename().string()})
            if (spelling.size() > 3 && !isNumeric(spelling))
                m_chosenTexts.add({.value = spelling}, taggedMark(spelling));
}

std::string Redactor::substituteFor(const NamedValue& value) const {
    if (isChosen(m_choices.unmask, value.name)) {
        const auto known = m_originalValues.find({value.name, value.value});
        return known != m_originalValues.end() ? known->second : value.value;
    }
    if (markLength(value.value) > 0 || value.sensitivity >= Sensitivity::Unknown)
        return m_masker.substituteFor(value);
    if (value.sensitivity == Sensitivity::Private)
        return aliasOf(value);
    return isChosen(m_choices.mask, value.name) ? taggedMark(value.value) : m_chosenTexts.replacedIn(value.value);
}

/// Two hosts or folders stay two, since they may be all that sets two arms apart.
std::string Redactor::aliasOf(const NamedValue& value) const {
    static const std::map<std::string, std::string> aliases{
        {"home", "~"}, {"host", "HOST"}, {"user", "USER"}, {"folder", "FOLDER"}};
    static const Pattern isAlias(R"((HOST|USER|FOLDER)(-\d+)?)");
    const auto alias = aliases.find(value.name);
    if (alias == aliases.end() || isAlias.matches(value.value))
        return alias == aliases.end() ? taggedMark(value.value) : value.value;
    std::vector<std::string>& met = m_aliased[value.name];
    const auto place = std::ranges::find(met, value.value) - met.begin();
    if (place == std::ssize(met))
        met.push_back(value.value);
    return place == 0 || value.name == "home" ? alias->second : fmt::format("{}-{}", alias->second, place + 1);
}

std::string Redactor::text(std::string_view original) const {
    return m_rewriter.places(maskSecretShapes(m_chosenTexts.replacedIn(m_echoes.replacedIn(original))));
}

Fact Redactor::fact(const Fact& original) const {
    const std::optional<std::string> rewritten = m_rewriter.fact(original);
    return {m_chosenTexts.replacedIn(original.name), rewritten ? *rewritten : text(original.value)};
}

void Redactor::maskReplyField(Json& json, const std::string& name, bool failed) const {
    if (namesSecret(name) || namesSomeone(name) || namesModelText(name)) {
        // Servers echo fields of the request, and those are masked as they are there.
        json = member(parseJson(request(dumpJson({{name, json}}))), name);
    } else if (json.is_string()) {
        json = failed ? message(textOf(json)) : text(textOf(json));
    } else if (json.is_structured()) {
        for (const auto& item : json.items())
            // The Responses API has its echoes and its answer in one object.
            if (json.is_array() || failed || !holdsEvidence(item.key()) ||
                (item.key() == "response" && item.value().is_object()))
                maskReplyField(item.value(), json.is_array() ? "" : item.key(), failed);
    }
}

std::string Redactor::reply(const std::string& body, bool failed) const {
    static const Pattern mayHaveEchoOrError(
        R"re("(user|metadata|safety_identifier|prompt_cache_key|error|detail)" *:)re");
    if (!failed && !mayHaveEchoOrError.occursIn(body) && text(body) == body)
        return body;
    const Framing framing = splitFrames(body);
    return rewriteFrames(
        body, framing, [this](std::string_view other) { return message(other); },
        [&](Json& json) { maskReplyField(json, {}, (failed && !framing.streamed) || reportsError(json)); });
}

} // namespace neartie
