// An investigation builds on what has been measured already.
#pragma once

#include "model/study.h"

#include <optional>

namespace neartie {

/// Only the control is investigated, so this is the study without its other arms, and with only the first of the
/// built-in prompts. But if the recording that is to be resumed has the rest, that stays.
Study studyToInvestigate(const Study& study, const std::optional<Path>& resumed);

/// The limits of the investigation that is resumed, or else the default ones.
Limits limitsToGoOnWith(const Study& study, const std::optional<Path>& resumed);

/// The best of all trials in a recording is its cure. So where only certain switches are asked about, it may have none.
enum class EarlierTrials { Welcome, Unwanted };

/// Whether the file is a finished recording of this study, in which the control differs. A search for a cure can then
/// go on from a copy of it.
bool canBeReused(const Path& recording, const Study& study, EarlierTrials trials = EarlierTrials::Welcome);

/// Of the recordings in this folder that have the study's default name, the newest that can be reused.
std::optional<Path> newestRecordingOf(const Study& study, const Path& folder, EarlierTrials trials);

} // namespace neartie
