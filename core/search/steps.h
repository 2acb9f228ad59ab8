// The steps of an investigation. Each decides what to send from the findings so far, and leaves its result in the
// recording. docs/investigate.md describes them.
#pragma once

#include "search/experimenter.h"
#include "search/investigate.h"

namespace neartie {

/// Looks for differences until their causes are known, or until the limits are reached. It sets `triedTheBasics` as
/// soon as every probe and every prompt of the user's has been tried, so that a later stop does not lose that.
void findCauses(Experimenter& experimenter, bool& triedTheBasics);

/// Looks for an answer whose text changes, and measures how often it does.
void showChangedText(Experimenter& experimenter);

/// Finds and confirms the smallest case of each cause, and with `ablate` what it needs.
void shrinkCauses(Experimenter& experimenter, bool ablate);

/// Finds which other requests and which fields the cause needs, on a request of the user's if one shows it.
void ablateRequests(Experimenter& experimenter, const std::string& cause);
/// Finds which of the server's flags and variables its smallest case needs.
void ablateFlags(Experimenter& experimenter, const std::string& cause);

/// Tries switches against each cause, combines them, and confirms the best set.
void cureCauses(Experimenter& experimenter, const std::vector<std::string>& givenSwitches, EngineRemedies remedies);

} // namespace neartie
