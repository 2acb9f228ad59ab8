#include "analysis/published_figures.h"

#include "base/text.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace neartie {
namespace {

std::string pieceAt(const Payload& payload, std::size_t place, bool inTokens) {
    if (inTokens && place >= payload.size())
        return {};
    if (inTokens)
        return payload.hasBytes() ? validUtf8(payload.bytes(payload.chosen(place)))
                                  : "#" + std::to_string(payload.chosen(place).id);
    std::string_view rest = payload.text();
    const auto next = [&] { return std::min(std::max<std::size_t>(characterLength(rest), 1), rest.size()); };
    for (; place > 0; --place)
        rest.remove_prefix(next());
    return validUtf8(rest.substr(0, next()));
}

TextsUnderLoad textsOf(PromptId prompt, const std::vector<const Payload*>& answers) {
    TextsUnderLoad found{.prompt = prompt,
                         .answers = answers.size(),
                         .inTokens =
                             std::ranges::all_of(answers, [](const Payload* each) { return each->size() > 0; })};
    std::map<std::string_view, std::size_t> texts;
    for (const Payload* answer : answers) {
        found.commonest = std::max(found.commonest, ++texts[answer->text()]);
        const Comparison against = compare(*answers.front(), *answer);
        if (const std::optional<std::size_t> place = found.inTokens ? against.fork : against.firstChar)
            found.fork = std::min(found.fork.value_or(*place), *place);
    }
    found.texts = texts.size();
    std::map<std::string, std::size_t> pieces;
    for (const Payload* answer : answers)
        if (found.fork)
            ++pieces[pieceAt(*answer, *found.fork, found.inTokens)];
    for (const auto& [piece, count] : pieces)
        found.split.emplace_back(count, piece);
    std::ranges::sort(found.split, std::greater());
    return found;
}

} // namespace

std::vector<TextsUnderLoad> textsUnderLoadIn(const Recording& recording, const ArmFindings& arm) {
    const bool hasLoad = std::ranges::count(arm.cells, probe::Load, &Cell::probe) > 0;
    std::map<PromptId, std::vector<const Payload*>> answers;
    for (const Cell& cell : arm.cells)
        for (const AnswerId id : cell.answers)
            if (cell.probe == (hasLoad ? probe::Load : probe::Width) && cell.width > 1 && recording.answers[id].whole())
                answers[cell.prompt].push_back(&recording.payloadOf(id));
    std::vector<TextsUnderLoad> found;
    found.reserve(answers.size());
    for (const auto& [prompt, payloads] : answers)
        found.push_back(textsOf(prompt, payloads));
    return found;
}

std::vector<double> largestDriftSoFar(const Recording& recording, const ArmFindings& arm) {
    std::set<std::pair<const Payload*, const Payload*>> pairs;
    for (const Cell& cell : arm.cells)
        if (cell.probe == probe::Width && cell.width > 1)
            for (const Pair& pair : cell.compared)
                pairs.emplace(&recording.payloadOf(pair.a), &recording.payloadOf(pair.b));
    std::vector<double> largest;
    for (const auto& [solo, copy] : pairs) {
        const Drifts drifts = driftByPosition(*solo, *copy);
        for (std::size_t position = 0; position < drifts.size(); ++position) {
            if (const std::optional<double>& drift = drifts[position]) {
                largest.resize(std::max(largest.size(), position + 1));
                largest[position] = std::max(largest[position], std::abs(*drift));
            }
        }
    }
    for (std::size_t position = 1; position < largest.size(); ++position)
        largest[position] = std::max(largest[position], largest[position - 1]);
    return largest;
}

} // namespace neartie
