#pragma once

#include "runner/round_runner.h"

#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// All that an investigation needs of the world: servers, a recording and a clock. The simulations that measure its
/// rate of false alarms put a model of a server behind this.
///
/// `open` and `send` throw Cancelled on a stop, and StartError if the server is lost. The start has then ended.
class Testbed {
public:
    virtual ~Testbed() = default;

    virtual const Study& study() const = 0;
    virtual Recording snapshot() const = 0;
    /// Since this run began.
    virtual double seconds() const = 0;

    /// These two give the id that the prompt or trial has already, if there is one.
    virtual PromptId addPrompt(const Prompt& prompt) = 0;
    /// No start may be open.
    virtual ArmId addTrial(const std::vector<std::string>& switches) = 0;

    /// Adds a map of the control's kernels to the recording, in about so many seconds at most. No start may be open.
    virtual void mapKernels(double seconds) = 0;
    virtual void open(PlannedStart start) = 0;
    /// Ends the start that is open, as one that did what it was meant to.
    virtual void close() = 0;

    // As those of Session, for the start that is open.
    virtual std::optional<SentRound> send(const PlannedRound& round, const std::string& block) = 0;
    virtual void reject(const SentRound& sent, std::string reason) = 0;
    virtual const EarlierAnswers& earlier() const = 0;
};

} // namespace neartie
