#pragma once

#include "observation/observation.h"
#include "probes/plan.h"

#include <optional>
#include <string_view>
#include <vector>

namespace neartie {

/// One kind of experiment. It plans rounds and reports what they showed. It does no I/O, and knows no other probe.
class Probe {
public:
    enum class Role {
        TestsFactor,  ///< Its name is also that of a factor, which can be a cause.
        OnlyMeasures, ///< It has a verdict, but names no cause.
    };

    /// For someone who has not read the manual.
    struct Words {
        std::string title;  ///< "Copies in one batch"
        std::string sends;  ///< A sentence that says what it sends.
        std::string factor; ///< As the subject of a sentence: "batch width".
        bool plural = false;
    };

    /// When its factor can change an answer.
    enum class Acts {
        InItsRounds,
        AfterAPause,  ///< So each try takes long.
        OncePerStart, ///< So each try takes another start.
        OnItsOwn,     ///< No round controls it, as with the clock. Solo answers show it.
        Never,        ///< It has no factor, and an investigation sends its rounds at a moment of its own choosing.
    };

    /// Where an investigation tries it, besides on a short prompt and answer in a narrow batch.
    enum class Size {
        FirstGivenPrompt,
        GivenPrompts,
        GivenPromptsByText, ///< Those of which only the text can be compared.
        WideRounds,
        LongPrompts,
        AllLimits, ///< The widest round, also with the longest prompt and answer.
        ManyRequests,
    };

    struct Traits {
        std::string_view name;
        Words words;
        Role role = Role::TestsFactor;
        /// Empty if it suits every kind of answer. Two probes for different kinds may share a name.
        std::set<AnswerKind> kinds;
        /// False if it has no row in the results, and a study cannot name it. It then always runs.
        bool listed = true;
        /// Though it is not listed, it has a row in the results once it has been tried.
        bool shownIfTried = false;
        /// Its block needs the server as the prompt itself leaves it, with no other request in between.
        bool needsPriming = true;
        /// Its block comes after those of the other probes, for each prompt and repetition.
        bool closesRepetition = false;
        /// It sends the control's answers to every arm.
        bool needsControlFirst = false;
        Acts acts = Acts::InItsRounds;
        std::set<Size> sizes{Size::GivenPrompts, Size::WideRounds, Size::LongPrompts, Size::AllLimits,
                             Size::ManyRequests};
        bool shrinks = true; ///< A few answers can show its factor again, so that a smaller case can be looked for.
        /// How the names of its variants begin that add to the prompt, and so ask something else.
        std::vector<std::string_view> longerVariants;
    };

    explicit Probe(Traits traits) : m_traits(std::move(traits)) {}
    virtual ~Probe() = default;

    const Traits& traits() const { return m_traits; }
    std::string_view name() const { return m_traits.name; }
    bool testsFactor() const { return m_traits.role == Role::TestsFactor; }
    bool listed() const { return m_traits.listed; }
    bool needsPriming() const { return m_traits.needsPriming; }
    bool closesRepetition() const { return m_traits.closesRepetition; }
    bool needsControlFirst() const { return m_traits.needsControlFirst; }
    bool suits(const Study& study) const { return m_traits.kinds.empty() || m_traits.kinds.contains(study.kind()); }

    /// Whether it runs in a study that names no probes.
    virtual bool isDefaultFor(const Study& study) const { return testsFactor() && suits(study); }
    /// Whether it runs even if the study names other probes and not this one.
    virtual bool isAlwaysIn(const Study& study) const { return !listed() && suits(study); }
    /// Why it cannot run on this arm.
    std::optional<Obstacle> obstacleIn(const PlanContext& context) const {
        return suits(context.study) ? obstacle(context) : Obstacle::NeedsText;
    }

    /// Rounds that every start sends after a prompt's solo answers.
    virtual std::vector<PlannedRound> opening(const PlanContext&, PromptId) const { return {}; }
    /// One block: its rounds for one prompt and repetition, in the first start.
    virtual std::vector<PlannedRound> plan(const PlanContext&, PromptId, int /*repetition*/) const { return {}; }

    /// What to send after that block if its answers call for it.
    virtual FollowUp followUp(const PlanContext&, PromptId, int /*repetition*/) const { return {}; }

    virtual Observation observe(const ArmEvidence& evidence) const = 0;

protected:
    virtual std::optional<Obstacle> obstacle(const PlanContext&) const { return std::nullopt; }

private:
    Traits m_traits;
};

/// Every probe, in the order in which they are shown.
const std::vector<const Probe*>& probes();

/// Those that run in this study.
std::vector<const Probe*> probesOf(const Study& study);
/// The names of those whose factor an investigation tries at any of these sizes.
std::vector<std::string> probesAt(const Study& study, const std::set<Probe::Size>& sizes);
/// The traits of the probe of this name, which must exist.
const Probe::Traits& traitsOf(std::string_view probe, AnswerKind kind = AnswerKind::Tokens);
bool actsOncePerStart(std::string_view factor);
/// The probe whose rounds show this factor.
std::string_view probeThatShows(std::string_view factor);

} // namespace neartie
