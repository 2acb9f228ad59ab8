#pragma once

#include "runner/arm_server.h"
#include "runner/earlier_answers.h"
#include "runner/round_runner.h"

#include <functional>
#include <optional>
#include <string>

namespace neartie {

/// One start of an arm. Runner hands it out.
class Session {
public:
    Session(RunContext context, PlannedStart planned);

    /// Launches the arm's server or attaches to it. This and `send` throw Cancelled on a stop, and StartError if the
    /// server is lost. The start must then be ended.
    void open();
    /// Ends the server, records how the start ended, and gives that back.
    Status end(Status status, std::string_view error = {});

    const Capabilities& capabilities() const { return m_start.capabilities; }

    const Engine& engine() const { return m_server.engine(); }

    /// Sends a round and records its answers. Empty if the round needs an earlier answer that is missing. Rounds with
    /// the same `block` are resumed together.
    std::optional<SentRound> send(const PlannedRound& planned, const std::string& block);

    /// Marks a round as one that the server turned down, so that it is no evidence, and keeps the reason as a note.
    void reject(const SentRound& sent, std::string_view reason);

    /// What this start has been told so far.
    const EarlierAnswers& earlier() const { return *m_earlier; }

    /// Keeps a sentence with this start, for the report.
    void note(std::string_view sentence) { m_start.notes.push_back(m_context.masker.mask(sentence)); }

private:
    /// Turns prompts into requests for their vectors, if that is what the first server of the run gives.
    void askForVectorsIfServed();
    Capabilities capabilitiesForStudy();
    void noteOverriddenFields();
    void notePromptTokens();
    void noteResumption();
    /// If the round shows that requests must be changed, it changes them from now on and says how. Otherwise empty.
    std::string adaptTo(const SentRound& sent);
    /// Such a round has no field that Neartie may change, and says nothing of which fields the server takes.
    bool isSentAsItIs(const SentRound& sent) const { return m_context.study.prompts[sent.round.prompt].isSentAsItIs(); }
    void giveUpIfHopeless(const SentRound& sent);
    void saveLog();
    void save();
    void announce(ServerState state, const std::string& detail = {});

    RunContext m_context;
    const Arm m_arm;
    Start m_start;
    StartId m_id;
    ArmServer m_server;
    RoundRunner m_rounds;
    std::string m_wantedNode;
    std::optional<RecordedEarlierAnswers> m_earlier;
    bool m_answered = false;
    bool m_answeredOwnForm = false;
    bool m_bypassesGatewayCache = false;
    int m_failedRoundsInARow = 0;
    std::set<PromptId> m_failedPrompts; ///< Of those rounds.
};

} // namespace neartie
