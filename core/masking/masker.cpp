#include "masking/masker.h"

#include "base/text.h"
#include "masking/marks.h"
#include "model/variations.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <unistd.h>

namespace neartie {
namespace {

std::string unchanged(std::string_view text) {
    return std::string(text);
}

/// The variables of Neartie's own environment that a server inherits and may print. Other variables are not recorded,
/// and masking their short values would overwrite unrelated text in logs.
Arm inheritedVariables(const Study& study) {
    Arm arm;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        const std::string name(variable.substr(0, variable.find('=')));
        if (name == variable)
            continue;
        if (std::ranges::count(study.arms, name, &Arm::apiKeyEnv) > 0)
            arm.command.insert(arm.command.end(), {"--api-key", std::string(trim(variable.substr(name.size() + 1)))});
        else if (steersEngines(name) || (namesSecret(name) && variable.size() - name.size() > 8))
            arm.env[name] = variable.substr(name.size() + 1);
    }
    return arm;
}

template <typename Part>
void updateMarks(Part& recorded, Part given, Part masked) {
    const auto textsOf = [](Part& part) {
        std::vector<std::string> texts;
        forEachField(part, [&](const StudyField& field) { std::ranges::copy(field.texts, std::back_inserter(texts)); });
        return texts;
    };
    const std::vector<std::string> plain = textsOf(given);
    const std::vector<std::string> current = textsOf(masked);
    if (textsOf(recorded).size() != plain.size() || current.size() != plain.size())
        return;
    std::size_t index = 0;
    forEachField(recorded, [&](const StudyField& field) {
        for (std::string& text : field.texts) {
            if (text != current[index] && fitsMarks(text, plain[index]))
                text = current[index];
            ++index;
        }
    });
}

} // namespace

Masker::Masker(const Study& study) {
    std::vector<NamedValue> values;
    const Rewriter finder({[&](const NamedValue& each) {
                               if (each.sensitivity >= Sensitivity::Unknown)
                                   values.push_back(each);
                               return each.value;
                           },
                           unchanged, unchanged});
    for (const Arm& arm : expandSweep({.sweep = study.sweep, .arms = study.arms}).arms) {
        const std::size_t first = values.size();
        finder.study({.arms = {arm}});
        // A swept value is also in the arm's name and in the list of values, where no flag stands before it.
        const bool plain = sensitivityOf({}, arm.sweepValue) == Sensitivity::Harmless;
        const auto holdsIt = [&](const NamedValue& each) {
            return plain ? each.value == arm.sweepValue : contains(each.value, arm.sweepValue);
        };
        if (const auto found = std::find_if(values.begin() + static_cast<std::ptrdiff_t>(first), values.end(), holdsIt);
            found != values.end() && study.sweep)
            values.push_back({study.sweep->name, arm.sweepValue, found->sensitivity, study.sweep->name});
    }
    finder.study({.request = study.request, .arms = {inheritedVariables(study)}});
    // A prompt set may name another user in each of its rows, and looking for them all would slow every reply.
    const auto ofArms = std::ssize(values);
    finder.study({.prompts = study.prompts,
                  .workload = study.workload,
                  .warmup = study.warmup,
                  .load = study.load,
                  .history = study.history});
    constexpr std::ptrdiff_t MostOfPrompts = 200;
    std::stable_partition(values.begin() + ofArms, values.end(),
                          [](const NamedValue& each) { return each.sensitivity == Sensitivity::Secret; });
    values.resize(std::min(std::ssize(values), ofArms + MostOfPrompts));
    // Secrets get no tag, even where they also follow an unknown flag, so that a key may be changed before resuming.
    std::ranges::stable_sort(values, std::greater(), &NamedValue::sensitivity);
    for (const NamedValue& each : values)
        learn(each);
}

void Masker::learn(const NamedValue& value) {
    const bool secret = value.sensitivity == Sensitivity::Secret;
    if (!m_marks.contains(value.value)) {
        const auto number = std::ranges::count(m_masked, value.name, &NamedValue::name) + 1;
        m_marks[value.value] = !secret       ? taggedMark(value.value)
                               : number == 1 ? std::string(MaskMark)
                                             : fmt::format("{}-{}", MaskMark, number);
        m_masked.push_back(value);
    }
    m_echoes.add(value, m_marks[value.value]);
    // llama-server takes several keys, with commas between.
    for (const std::string_view part : split(value.value, ','))
        if (secret && !trim(part).empty())
            m_echoes.add({value.name, std::string(trim(part)), value.sensitivity, value.lead}, std::string(MaskMark));
}

std::string Masker::substituteFor(const NamedValue& value) const {
    if (value.sensitivity < Sensitivity::Unknown)
        return value.value;
    if (const auto known = m_marks.find(value.value); known != m_marks.end())
        return known->second;
    return value.sensitivity == Sensitivity::Secret ? std::string(MaskMark) : taggedMark(value.value);
}

Rewriter Masker::rewriter() const {
    const auto label = [this](std::string_view text) {
        const auto known = m_marks.find(text);
        return known != m_marks.end() ? known->second : mask(text);
    };
    return Rewriter({[this](const NamedValue& each) { return substituteFor(each); }, label, unchanged});
}

Study Masker::mask(Study study) const {
    study = rewriter().study(std::move(study));
    for (Arm& arm : study.arms)
        arm.pastedKey.clear();
    return study;
}

Fact Masker::mask(const Fact& fact) const {
    const std::optional<std::string> rewritten = rewriter().fact(fact);
    return {fact.name, rewritten ? *rewritten : mask(fact.value)};
}

std::string Masker::mask(std::string_view text) const {
    return maskSecretShapes(m_echoes.replacedIn(text));
}

Study Masker::withCurrentMarks(Study recorded, const Study& given) const {
    Study masked = mask(given);
    std::vector<Arm> arms = std::exchange(recorded.arms, {});
    // Arms may have been added, so they are matched one by one.
    for (std::size_t index = 0; index < std::min(arms.size(), given.arms.size()); ++index)
        updateMarks(arms[index], given.arms[index], masked.arms[index]);
    Study plain = given;
    plain.arms = masked.arms = {};
    updateMarks(recorded, std::move(plain), std::move(masked));
    recorded.arms = std::move(arms);
    return recorded;
}

std::string LogMasker::operator()(std::string_view line) {
    static const Pattern base64(R"(\s*[\w+/=]+\s*)");
    if (m_inPrivateKey && base64.matches(line))
        return std::string(MaskMark);
    m_inPrivateKey = contains(line, "-----BEGIN") && contains(line, "PRIVATE KEY") && !contains(line, "-----END");
    return m_masker.mask(line);
}

} // namespace neartie
