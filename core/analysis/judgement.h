#pragma once

#include "observation/arm_evidence.h"

#include <map>
#include <string>
#include <vector>

namespace neartie {

/// Answers that are exchangeable if a factor does nothing, in groups that the factor tells apart.
using Groups = std::vector<AnswerIds>;

/// What one probe makes of one arm.
struct Judgement {
    ProbeFindings findings;
    std::vector<Cell> cells;
    /// For the test against the noise floor, where solo answers vary: one answer a round.
    std::vector<Groups> strata;
    /// Factors that these differences may be owed to as well.
    std::vector<std::string> confounds;
    std::vector<std::string> notes;
    std::vector<std::string> alerts;
    std::optional<ForcedFindings> forced;
    /// Set by `history` if what came before a request may move it, which the other probes must then allow for.
    bool taints = false;

    bool differs() const { return findings.verdict == Verdict::Differs; }
    bool isCause() const { return findings.status == FactorStatus::Cause; }
    /// Takes back a cause.
    void confoundWith(const std::string& factor, std::string_view why);
};

class Judgements : public std::map<std::string, Judgement, std::less<>> {
public:
    /// A probe that the study lacks is not measured.
    const Judgement& of(std::string_view probe) const;
};

/// The verdict, standing and summary that cells give. `enough`: there are answers for all that was to be compared.
Judgement judgeCells(const ArmEvidence& evidence, std::string_view probe, std::vector<Cell> cells, Witness witness,
                     std::string caveat, bool enough = true);

/// Whether every one of these answers has a solo answer of its start to be compared with.
bool haveSolos(const ArmEvidence& evidence, const AnswerIds& ids);
/// For each prompt and start: its solo answers, against one answer from each of these rounds.
std::vector<Groups> againstSolos(const ArmEvidence& evidence, const AnswerIds& ids);
/// Whether the rounds overlapped as asked, and the caveat if not.
std::pair<Witness, std::string> witnessOverlap(const std::vector<Cell>& cells);

/// Whether the warm reads reused more than the cold ones, and the caveat if not.
std::pair<Witness, std::string> witnessHits(const ArmEvidence& evidence, const AnswerIds& cold, const AnswerIds& warm);
/// Whether an answer reused another part of its prompt than its baseline did.
bool missedCache(const ArmEvidence& evidence, int id);
/// Takes back a cause if every one of these answers that differs did so.
void confoundWithCacheMisses(const ArmEvidence& evidence, Judgement& own, const Judgements& all, const AnswerIds& ids);

/// "the text changed in 3 of 32 answers, first at token 33; drift up to 0.22 over 900 positions"
std::string describeDifference(const Study& study, const std::vector<Cell>& cells);
/// The best of the cells' pairs.
std::optional<Pair> clearestOf(const ArmEvidence& evidence, const std::vector<std::optional<Pair>>& pairs);

} // namespace neartie
