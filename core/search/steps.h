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

/// Finds and confirms the smallest case of each cause.
void shrinkCauses(Experimenter& experimenter);

/// Tries switches against each cause, combines them, and confirms the best set.
void cureCauses(Experimenter& experimenter, const std::vector<std::string>& givenSwitches, EngineRemedies remedies);

} // namespace neartie
