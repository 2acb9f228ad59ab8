#include "analysis/branches.h"

#include "base/text.h"

#include <algorithm>
#include <map>

namespace neartie {
namespace {

/// A token's id and bytes, or a character.
using BranchUnit = std::pair<std::int32_t, std::string_view>;

/// The answers that share one payload.
struct Strand {
    std::vector<BranchUnit> units;
    AnswerIds answers;

    std::optional<BranchUnit> at(std::size_t position) const {
        return position < units.size() ? std::optional(units[position]) : std::nullopt;
    }
};
using Strands = std::vector<const Strand*>;

std::vector<BranchUnit> branchUnits(const Payload& payload, bool characters, bool ids) {
    std::vector<BranchUnit> units;
    for (std::string_view rest = payload.text(); characters && !rest.empty();) {
        units.emplace_back(NoId, rest.substr(0, std::max<std::size_t>(1, characterLength(rest))));
        rest.remove_prefix(units.back().second.size());
    }
    for (std::size_t position = 0; !characters && position < payload.size(); ++position)
        units.emplace_back(ids ? payload.chosen(position).id : NoId, payload.bytes(payload.chosen(position)));
    return units;
}

std::size_t answersOnStrands(const Strands& strands) {
    std::size_t count = 0;
    for (const Strand* strand : strands)
        count += strand->answers.size();
    return count;
}

Branch branchFrom(const Strands& strands, std::size_t begin) {
    const std::vector<BranchUnit>& lead = strands.front()->units;
    Branch branch{.begin = begin, .end = begin};
    const auto agrees = [&](const Strand* strand) {
        return branch.end < strand->units.size() && strand->units[branch.end] == lead[branch.end];
    };
    constexpr std::size_t mostBytes = 400;
    for (; branch.end < lead.size() && std::ranges::all_of(strands, agrees); ++branch.end)
        if (branch.text.size() < mostBytes)
            branch.text += lead[branch.end].second;
    for (const Strand* strand : strands)
        branch.answers.insert(branch.answers.end(), strand->answers.begin(), strand->answers.end());
    std::ranges::sort(branch.answers);
    return branch;
}

/// The commonest way first.
std::vector<Strands> waysAt(const Strands& strands, std::size_t position) {
    std::map<std::optional<BranchUnit>, Strands> byUnit;
    for (const Strand* strand : strands)
        byUnit[strand->at(position)].push_back(strand);
    std::vector<Strands> ways;
    ways.reserve(byUnit.size());
    for (auto& entry : byUnit)
        ways.push_back(std::move(entry.second));
    std::ranges::stable_sort(ways, std::greater(), answersOnStrands);
    return ways;
}

} // namespace

AnswerIds answersLike(const Recording& recording, const Findings& findings, AnswerId answer, std::optional<ArmId> arm) {
    const RecordedAnswer& model = recording.answers.at(answer);
    AnswerIds answers;
    for (const AnswerId id : recording.answers.ids())
        if (findings.answers[id].state && recording.answers[id].prompt == model.prompt &&
            recording.answers[id].variant == model.variant && (!arm || recording.startOf(id).arm == *arm))
            answers.push_back(id);
    return answers;
}

BranchTree branchesOf(const Recording& recording, const AnswerIds& answers) {
    BranchTree tree;
    if (answers.empty())
        return tree;
    tree.characters = std::ranges::any_of(answers, [&](AnswerId id) { return recording.payloadOf(id).size() == 0; });
    const bool ids = std::ranges::all_of(answers, [&](AnswerId id) { return recording.payloadOf(id).hasIds(); });
    std::map<Digest, Strand> strands;
    struct Pending {
        Strands strands;
        int parent = -1;
    };
    // A stack of its own, because a tree can be as deep as it has answers.
    std::vector<Pending> pending(1);
    for (const AnswerId id : answers) {
        Strand& strand = strands[recording.payloadOf(id).fingerprint()];
        if (strand.answers.empty()) {
            strand.units = branchUnits(recording.payloadOf(id), tree.characters, ids);
            pending.front().strands.push_back(&strand);
        }
        strand.answers.push_back(id);
    }
    while (!pending.empty()) {
        const Pending next = std::move(pending.back());
        pending.pop_back();
        const int index = static_cast<int>(tree.branches.size());
        tree.branches.push_back(branchFrom(next.strands, next.parent < 0 ? 0 : tree.branches[next.parent].end));
        tree.branches.back().parent = next.parent;
        if (next.parent >= 0)
            tree.branches[next.parent].children.push_back(index);
        std::vector<Strands> ways = waysAt(next.strands, tree.branches.back().end);
        for (auto way = ways.rbegin(); ways.size() > 1 && way != ways.rend(); ++way)
            pending.push_back({std::move(*way), index});
    }

    return tree;
}

Survival survivalOf(const Recording& recording, const Findings& findings, ArmId arm, bool characters) {
    Survival survival;
    std::map<std::size_t, Survival::Step> steps;
    for (const AnswerId id : recording.answers.ids()) {
        const AnswerFindings& found = findings.answers[id];
        // Forced tokens cannot fork, so they would only flatter the curve. Plain answers have no tokens.
        if (!found.baseline || !recording.answers[id].whole() || recording.startOf(id).arm != arm ||
            recording.roundOf(id).probe == probe::Forced || recording.roundOf(id).hasOtherForm())
            continue;
        const Payload& payload = recording.payloadOf(id);
        ++survival.answers;
        survival.longest = std::max(survival.longest, characters ? characterCount(payload.text()) : payload.size());
        if (const auto fork = characters ? found.against.firstChar : found.against.fork)
            ++steps.try_emplace(*fork, Survival::Step{.position = *fork, .example = id}).first->second.forked;
    }
    std::size_t left = survival.answers;
    for (auto& entry : steps) {
        left -= entry.second.forked;
        entry.second.left = left;
        survival.steps.push_back(entry.second);
    }
    return survival;
}

} // namespace neartie
