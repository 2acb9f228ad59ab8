#pragma once

#include "observation/distance.h"
#include "analysis/findings.h"

#include <functional>
#include <map>
#include <set>
#include <vector>

namespace neartie {

using AnswerIds = std::vector<int>;

/// One arm's part of a recording, as its probes need it.
class ArmEvidence {
public:
    /// `marks` has the states already. Cells fill in the rest.
    ArmEvidence(const Recording& recording, int arm, std::vector<AnswerFindings>& marks, Comparer& comparer);

    const Recording& recording() const { return m_recording; }
    const Study& study() const { return m_recording.study; }
    const Arm& arm() const { return study().arms[m_arm]; }
    int index() const { return m_arm; }
    /// Of the first start that met its server.
    const Capabilities& capabilities() const { return m_capabilities; }
    const RecordedAnswer& answer(int id) const { return m_recording.answers[id]; }
    const AnswerFindings& marks(int id) const { return m_marks[id]; }
    /// A request that is sent as it is cannot ask for a cold read.
    bool readsCold(int id) const { return m_capabilities.coldRead && study().prompts[answer(id).prompt].body.empty(); }
    bool differs(int id) const { return m_marks[id].against.differs(); }

    /// The compared answers of a probe, or of one of its steps, failed ones included.
    AnswerIds answersOf(std::string_view probe, std::string_view step = {}) const;
    AnswerIds backgroundOf(std::string_view probe) const;
    const AnswerIds& answers() const { return m_all; }
    /// The rounds of this round's start and prompt, in order, less warm-up requests and rejected ones.
    const std::vector<int>& roundsBeside(const Round& round) const { return m_rounds.at({round.start, round.prompt}); }
    /// A request that is sent as it is, samples with no seed, and was seen to vary alone. That is no fault of the
    /// server and would drown every factor, so it is in `solos` and `answers`, but in no probe's `answersOf`.
    bool isSamplingRequest(int prompt) const { return m_sampling.contains(prompt); }
    bool hasSamplingRequest() const { return !m_sampling.empty(); }
    /// The noise floor is above zero.
    bool solosVary() const { return m_solosVary; }
    /// Answers that were alone, after another such answer to the same prompt.
    const AnswerIds& solos() const { return m_solos; }
    /// The solo answer in a start's commonest state.
    std::optional<int> solo(int start, int prompt) const;
    std::optional<int> soloBeside(int id) const { return solo(m_recording.roundOf(id).start, answer(id).prompt); }

    using Baseline = std::function<std::optional<int>(int id)>;
    /// A cell for each prompt and width. Where `baseline` has none, a whole answer of the same start stands in.
    std::vector<Cell> cells(std::string_view probe, const AnswerIds& ids, const Baseline& baseline = {});
    /// Only as far as a cut answer goes.
    const Comparison& compare(int a, int b) const;
    Comparer& comparer() const { return m_comparer; }

private:
    Cell cell(std::string_view probe, AnswerIds ids, const Baseline& baseline);

    const Recording& m_recording;
    int m_arm;
    std::vector<AnswerFindings>& m_marks;
    Comparer& m_comparer;
    Capabilities m_capabilities;
    AnswerIds m_all;
    AnswerIds m_solos;
    std::map<std::pair<int, int>, int> m_baselines;
    std::map<std::pair<int, int>, std::vector<int>> m_rounds;
    std::set<int> m_sampling;
    bool m_solosVary = false;
};

/// Whether an answer is evidence at all: not abandoned, and not a request that the server turned away for a field.
bool isCounted(const Recording& recording, int id);

template <typename Predicate>
AnswerIds filtered(AnswerIds ids, Predicate keep) {
    std::erase_if(ids, [&](int id) { return !keep(id); });
    return ids;
}

/// The position at which to open a pair.
Pair pairAt(int a, int b, const Comparison& comparison);
/// Orders comparisons by how well they show a difference: a fork above all, and then the largest drift.
std::pair<int, double> clarityOf(const Comparison& comparison);

} // namespace neartie
