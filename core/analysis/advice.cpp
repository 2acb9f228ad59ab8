#include "analysis/advice.h"

#include "analysis/findings.h"
#include "analysis/remedies.h"
#include "base/text.h"
#include "model/command_line.h"

namespace neartie {
namespace {

using enum Advice::Action;

Advice adviceOnUnfinishedRun(const Recording& recording, const Findings& findings) {
    for (const ArmFindings& arm : findings.arms)
        for (const StartId id : arm.failedStarts)
            if (const std::string port = valueOf(recording.starts[id].facts, PortTakenFact); !port.empty())
                return {.action = FreePort, .number = static_cast<int>(std::strtol(port.c_str(), nullptr, 10))};
    if (recording.status == Status::Failed)
        return {MendAndResume};
    return {findings.verdict == Verdict::Inconclusive && findings.arms[worstArmOf(findings)].failed > 0 ? ReadLog
                                                                                                        : Resume};
}

Advice adviceOnCure(const Recording& recording, const Findings& findings) {
    const Study& study = recording.study;
    const Investigation& found = findings.investigation.value();
    if (!found.cure)
        return {findings.arms.front().remedy.empty() ? GiveSwitches : SearchOn};
    const Trial& cure = found.trials[*found.cure];
    if (std::ranges::any_of(cure.cures, [&](const std::string& cause) { return found.failedToReproduce(cause); }))
        return {InvestigateAnew};
    if (cure.confirmed && !untriedRemedy(recording, study.arms.front(), cure.remaining).empty())
        return {SearchOn};
    return {!cure.confirmed   ? SearchOn
            : cure.curesAll() ? UseCure
                              : GiveSwitches,
            ControlArm, splitCommand(join(study.arms[cure.arm].switches, " "))};
}

Advice adviceOnComparison(const Recording& recording, const Findings& findings, const ArmComparison& lead) {
    const Study& study = recording.study;
    if (lead.startsNeeded)
        return {study.arms[lead.arm].launched() && study.arms[lead.control].launched() ? MoreStarts : GiveCommands,
                lead.arm,
                {},
                *lead.startsNeeded};
    if (lead.verdict != Verdict::Differs || recording.merged)
        return {};
    return {study.answers().isGenerated && findings.arms.front().probe(probe::Quality) == nullptr ? AddQuality : Export,
            lead.arm};
}

Advice adviceOnArm(const Study& study, const Findings& findings) {
    // An arm that has cured a part is the one to build on.
    const bool partlyCured = findings.cure && !findings.arms[findings.cure->arm].isTrial &&
                             findings.arms[findings.cure->arm].verdict == Verdict::Differs;
    const ArmId id = partlyCured ? findings.cure->arm : worstArmOf(findings);
    const ArmFindings& arm = findings.arms[id];
    if (arm.verdict != Verdict::Differs)
        return {arm.failed > 0 ? ReadLog : None, id};
    if (arm.causes.empty() &&
        (arm.hasRemark(remark::Simple::SeedHasNoEffect) || arm.hasRemark(remark::Simple::FewerChoicesThanAsked)))
        return {Export, id};
    if (arm.causes.empty() && arm.hasRival(Reason::OnlySampledRequestVaries))
        return {SeedRequest, id};
    // The budget can end between the user's own requests and the probes that would explain them.
    const ProbeFindings* width = arm.probe(probe::Width);
    if (findings.investigation && arm.causes.empty() && width != nullptr && !width->obstacle &&
        std::ranges::count(arm.cells, probe::Width, &Cell::probe) == 0)
        return {Resume, id};
    if (!arm.remedy.empty() && !(arm.causes.empty() && arm.hasRival(Reason::MayBeChance)))
        return {TrySwitches, id, arm.remedy};
    if (arm.causes.empty() && !findings.investigation)
        return {!arm.suspects.empty() || study.arms.size() > 1 ? MoreRounds : Investigate, id};
    return {Export, id};
}

} // namespace

Advice adviceOn(const Recording& recording, const Findings& findings) {
    const Study& study = recording.study;
    if (recording.status != Status::Finished && !recording.merged)
        return adviceOnUnfinishedRun(recording, findings);
    if (findings.verdict == Verdict::Inconclusive && findings.asSent && !findings.asSent->isWhole() &&
        findings.arms.front().failed == 0)
        return {SendTheRest};
    if (findings.verdict == Verdict::NoDifferenceSeen)
        return {recording.merged ? None : Widen};
    if (findings.investigation && !findings.investigation->toCure.empty() && study.arms.front().launched() &&
        !recording.merged)
        return adviceOnCure(recording, findings);
    const Advice advice = findings.leadComparison
                              ? adviceOnComparison(recording, findings, findings.comparisons[*findings.leadComparison])
                              : Advice();
    return advice.action != None || recording.merged ? advice : adviceOnArm(study, findings);
}

} // namespace neartie
