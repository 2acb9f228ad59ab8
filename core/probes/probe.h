#pragma once

#include "analysis/judgement.h"
#include "probes/plan.h"

#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// One kind of experiment. It plans rounds and judges what they gave, and does no I/O.
class Probe {
public:
    virtual ~Probe() = default;

    virtual std::string_view name() const = 0;
    /// Its factor as the subject of a sentence: "batch width". Empty for a probe that only measures.
    virtual std::string_view factor() const = 0;
    /// Why it cannot run on this arm, and how to make it possible.
    virtual std::optional<std::string> obstacle(const PlanContext&) const { return std::nullopt; }
    /// A probe that only measures runs unasked if the study has settings for it.
    virtual bool isImpliedBy(const Study&) const { return !factor().empty(); }
    /// Rounds that every start sends after a prompt's solo answers.
    virtual std::vector<PlannedRound> opening(const PlanContext&, int /*prompt*/) const { return {}; }
    /// One block: its rounds for one prompt and repetition, in the first start.
    virtual std::vector<PlannedRound> plan(const PlanContext&, int /*prompt*/, int /*repetition*/) const { return {}; }
    /// The block needs the server as the prompt itself leaves it, with no other request in between.
    virtual bool needsPriming() const { return true; }
    /// The probe whose rounds are its baseline, and which must therefore run in the same start.
    virtual const Probe* borrowsFrom() const { return nullptr; }
    virtual Judgement judge(ArmEvidence& evidence) const = 0;
    /// After every probe has judged: takes back a cause that another factor explains as well.
    virtual void reconcile(ArmEvidence&, Judgement& /*own*/, Judgements& /*all*/) const {}
    /// False for one that has no row of its own, and that a study cannot name.
    virtual bool listed() const { return true; }
};

/// In the order in which they are shown.
const std::vector<const Probe*>& probes();
/// Null if there is none of that name.
const Probe* findProbe(std::string_view name);
/// Those that a study asks for, and those that its solo answers measure anyway.
std::vector<const Probe*> probesOf(const Study& study);

const Probe& repeatProbe();
const Probe& warmUpProbe();
const Probe& widthProbe();
const Probe& neighboursProbe();
const Probe& cacheProbe();
const Probe& historyProbe();
const Probe& restartProbe();
const Probe& pinnedProbe();
const Probe& loadProbe();
const Probe& forcedProbe();
const Probe& preflightProbe();
/// For decision servers, in place of the probes of the same names.
const Probe& questionsProbe();
const Probe& firstReadProbe();

} // namespace neartie
