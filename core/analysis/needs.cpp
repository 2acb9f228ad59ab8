#include "analysis/needs.h"

#include "analysis/findings.h"
#include "model/variations.h"
#include "probes/probe.h"
#include "stats/statistics.h"

#include <algorithm>

namespace neartie {
namespace {

/// The fresh attempts with one set of parts.
struct Variant {
    ArmId arm{};
    Shape shape;
    Parts parts;
    Attempts attempts;
};

std::vector<Variant> variantsOf(const Recording& recording, const std::vector<ArmFindings>& arms,
                                std::string_view cause) {
    std::vector<Variant> variants;
    for (const ArmId arm : recording.study.armIds()) {
        const Arm& own = recording.study.arms[arm];
        if (arm != ControlArm && !onlyRemoves(own))
            continue;
        std::set<Shape> shapes;
        for (const Attempt& attempt : arms[arm].attemptsUnder(cause))
            shapes.insert(attempt.shape);
        for (const Shape shape : shapes) {
            Variant variant{arm, shape, partsOf(recording.study, shape.prompt),
                            attemptsForNeeds(arms[arm], cause, shape)};
            variant.parts.merge(partsOf(own));
            if (!variant.attempts.empty())
                variants.push_back(std::move(variant));
        }
    }
    return variants;
}

/// The one part that `less` lacks, if that is all that sets the two apart. A request takes its fields along.
std::optional<Part> onlyPartMissing(const Study& study, const Variant& full, const Variant& less) {
    std::vector<Part> missing;
    std::ranges::set_difference(full.parts, less.parts, std::back_inserter(missing));
    const auto goesWithFirst = [&](const Part& part) {
        return part == missing.front() ||
               (missing.front().kind == Part::Kind::Request && part.request == missing.front().request);
    };
    if (missing.empty() || !std::ranges::includes(full.parts, less.parts) ||
        !std::ranges::all_of(missing, goesWithFirst))
        return std::nullopt;
    const Prompt& one = study.prompts[full.shape.prompt];
    const Prompt& other = study.prompts[less.shape.prompt];
    const bool alike = missing.front().kind == Part::Kind::Flag ? full.shape == less.shape
                                                                : one.text == other.text && one.length == other.length;
    return alike ? std::optional(missing.front()) : std::nullopt;
}

} // namespace

Attempts attemptsForNeeds(const ArmFindings& arm, std::string_view factor, Shape shape) {
    return attemptsAt(arm.attemptsUnder(factor), shape, actsOncePerStart(factor) ? Purpose::None : Purpose::Needs);
}

std::optional<Needs> needsOf(const Recording& recording, const std::vector<ArmFindings>& arms, std::string_view cause,
                             Shape shape) {
    const Study& study = recording.study;
    const std::vector<Variant> variants = variantsOf(recording, arms, cause);
    Needs needs;
    Parts needed;
    bool tried = partsOf(study, shape.prompt).empty() && partsOf(study.arms.front()).empty();
    for (const Variant& full : variants) {
        const Share with = shareThatDiffers(full.attempts);
        if (with.count == 0)
            continue;
        const Prompt& prompt = study.prompts[full.shape.prompt];
        if (full.arm == ControlArm && (prompt.company || !prompt.turns.empty()) &&
            std::ranges::any_of(full.attempts, &Attempt::promptItselfDiffers) &&
            (!needs.requests ||
             partsOf(study, full.shape.prompt).size() < partsOf(study, needs.requests->prompt).size()))
            needs.requests = full.shape;
        for (const Variant& less : variants)
            if (const std::optional<Part> part = onlyPartMissing(study, full, less);
                part && shareThatDiffers(less.attempts).count == 0 &&
                fisherP(with.count, with.of, 0, less.attempts.size()) <= Significance + 1e-9)
                needed.insert(*part);
        tried = tried || full.arm != ControlArm || !actsOncePerStart(cause) || !needed.empty();
    }
    needs.parts.assign(needed.begin(), needed.end());
    return tried ? std::optional(needs) : std::nullopt;
}

} // namespace neartie
