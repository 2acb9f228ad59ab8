#include "search/earlier_recording.h"

#include "base/error.h"
#include "model/variations.h"
#include "runner/runner.h"
#include "store/recording_file.h"

#include "analysis/findings.h"
#include "search/investigate.h"
#include <algorithm>

namespace neartie {
namespace {

Study controlAloneOf(const Study& study) {
    Study alone = expandSweep(study);
    alone.arms.resize(std::min<std::size_t>(alone.arms.size(), 1));
    alone.sweep.reset();
    // The user chose none of these, and an investigation turns to the others by itself where it needs them.
    if (alone.prompts == defaultPrompts())
        alone.prompts.resize(1);
    for (Arm& arm : alone.arms)
        arm.sweepValue.clear();
    return alone;
}

} // namespace

bool canBeReused(const Path& recording, const Study& study, EarlierTrials trials) {
    try {
        const Recording earlier = RecordingFile(recording).load();
        if (trials == EarlierTrials::Unwanted && std::ranges::any_of(earlier.study.arms, &Arm::isTrial))
            return false;
        return earlier.status == Status::Finished &&
               (canResume(earlier, study) || canResume(earlier, controlAloneOf(study))) &&
               analyse(earlier).arms.front().verdict == Verdict::Differs;
    } catch (const Error&) {
        // Nobody asked for this file, so one that cannot be read is passed over.
        return false;
    }
}

Study studyToInvestigate(const Study& study, const std::optional<Path>& resumed) {
    Study alone = controlAloneOf(study);
    std::error_code ignored;
    const bool hasMore = resumed && exists(*resumed, ignored) && !canResume(RecordingFile(*resumed).load(), alone);
    return hasMore ? study : alone;
}

Limits limitsToGoOnWith(const Study& study, const std::optional<Path>& resumed) {
    const Limits limits = defaultLimitsFor(study.arms.front());
    std::error_code ignored;
    return resumed && exists(*resumed, ignored) ? RecordingFile(*resumed).load().study.investigation.value_or(limits)
                                                : limits;
}

std::optional<Path> newestRecordingOf(const Study& study, const Path& folder, EarlierTrials trials) {
    const std::string stem = fileStemOf(study.name);
    std::optional<Path> newest;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, ignored)) {
        const Path file = folder / entry.path().filename();
        const std::string name = file.stem().string();
        const bool hasDefaultName = file.extension() == RecordingExtension && name.starts_with(stem) &&
                                    name.find_first_not_of("-0123456789", stem.size()) == std::string::npos;
        if (hasDefaultName && (!newest || entry.last_write_time(ignored) > last_write_time(*newest, ignored)) &&
            canBeReused(file, study, trials))
            newest = file;
    }
    return newest;
}

} // namespace neartie
