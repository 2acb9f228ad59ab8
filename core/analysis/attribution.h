// Decides which factors are causes and which only suspects. No probe decides that.
#pragma once

#include "observation/observation.h"

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// What the evidence says of a factor.
enum class FactorStatus {
    Unknown,     ///< Not measured, not witnessed, or too many failures.
    RuledOut,    ///< No difference, under a condition that was shown to hold.
    WithinNoise, ///< Differences, but no more than solo answers show.
    Suspect,     ///< Differences that cannot be told from another factor's.
    Cause,
};
std::string_view nameOf(FactorStatus status);

/// Why a row of the table applies. A factor's rivals are reported in this order.
enum class Reason {
    OnlySampledRequestVaries,
    ExplainedByOtherFactor,
    MayBeChance,
    SingleGlitch,
    SamplerNotConfirmed,
    NeutralSamplersVaryToo,
    ChangeNotLasting,
    OnlySteadyStates,
    OnlyWideRoundsReachedOthers,
    FewStartsOnEachNode,
    StatesFollowResponders,
    PromptLengthFollowsClock,
    RestartedOnResume,
    OtherTrafficOnResume,
    ServerWasBusy,
    FirstAnswerAgrees,
    OnlyColdRead,
    SolosDependOnRequestBefore,
    CopiesAreUnsteady,
    ServedOneAtATime,
    CopiesFollowedAnotherRequest,
    SlotHeldAnotherRequest,
    OnlyShorterCopiesDiffer,
    ReusedOtherPrefix,
    OnlyFirstReadsDiffer,
    NothingWasReused,
    ColdReadFollowsAnotherRequest,
    CacheMayHaveChanged,
    AbortedRequestMayStillRun,
    MarkerLeaked,
    AnswerOfOtherRequest,
    AttachmentMayBeIgnored,
    OneOtherState,
    ServerChanged,
    ChangedOnlyOnce,
    DraftsNotConfirmed,
    PartsOnlyAfterDrafts,
};

/// Something else that could explain a factor's differences.
struct Rival {
    Reason reason{};
    std::string factor; ///< Empty if it is no factor that Neartie tests.
    auto operator<=>(const Rival&) const = default;
};

struct Attribution {
    FactorStatus status = FactorStatus::Unknown;
    std::vector<Rival> rivals;
    bool operator==(const Attribution&) const = default;
};

/// All that the table may read about one arm.
struct ArmObservations {
    std::map<std::string, Observation, std::less<>> byProbe;
    /// Each factor's p against the noise floor, where solo answers vary.
    std::map<std::string, double, std::less<>> p;
    bool coldRead = false;
    bool solosVary = false;

    /// A probe that did not run has measured nothing.
    const Observation& of(std::string_view probe) const;
    /// Whether a factor that no round controls, such as the clock, may account for this difference.
    bool isExplained(const Pair& pair) const;
};

class Attributor;

/// One row of the table. It is consulted only if the factor's probe saw a difference.
struct Rule {
    /// Where several rows apply, Proves overrides NotTheFactor, which overrides Suspect.
    enum class Effect {
        Suspect,      ///< The factor and its rival both become suspects.
        NotTheFactor, ///< What differs says nothing about the factor. A rival still becomes a suspect.
        Proves,       ///< The factor is a cause, whatever else was seen.
    };

    std::string_view factor;
    Effect effect;
    std::string_view rival;
    Reason reason;
    bool (*applies)(const Attributor& arm, const Observation& own);
};

/// For each factor, what else could explain its differences, and when.
const std::vector<Rule>& attributionTable();

/// Applies a table to one arm. A row may ask whether another factor is a cause, which applies the table to that factor
/// first. Nothing is stored between rows, so their order cannot matter.
class Attributor {
public:
    explicit Attributor(const ArmObservations& seen, std::span<const Rule> table = attributionTable())
        : m_seen(seen), m_table(table) {}

    /// A factor whose answers differ by more than noise, chance, the clock and other backends account for is a cause,
    /// unless a row says otherwise.
    Attribution attribute(std::string_view factor) const;

    bool isCause(std::string_view factor) const { return attribute(factor).status == FactorStatus::Cause; }
    const Observation& of(std::string_view probe) const { return m_seen.of(probe); }
    const ArmObservations& seen() const { return m_seen; }

private:
    const ArmObservations& m_seen;
    std::span<const Rule> m_table;
};

} // namespace neartie
