#pragma once

#include "store/recording_file.h"
#include "wording/wording.h"

namespace neartie {

/// Two answers that the issue text shows, and whose requests its reproducer sends again.
struct ShownCase {
    std::string cause; ///< Empty if the pair shows no one factor.
    Pair pair;
    std::size_t times = 3; ///< How often to send it, so that it is unlikely to be missed.
};

/// For each cause, its smallest case or else its clearest pair. Before them comes the verdict's own pair, if that is
/// between two arms or there is no cause.
std::vector<ShownCase> casesToShow(const Recording& recording, const Findings& findings);

/// A Python script that sends the rounds around each case again. What it replays is data, never code.
std::string reproduceScript(const RecordingFile& file, const Recording& recording, const std::vector<ShownCase>& cases);

/// The curl commands that show a case on a fresh server at this address. Empty if it needs a batch, a pause, a second
/// server or several tries.
std::vector<std::string> curlCommandsOf(const RecordingFile& file, const Recording& recording, const ShownCase& shown,
                                        const std::string& url);

} // namespace neartie
