#include "wording/changes_text.h"

#include "base/text.h"
#include "import/drafts.h"
#include "wording/terms.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

Facts factsOf(const Recording& recording, ArmId arm) {
    const auto met = std::ranges::find_if(recording.starts,
                                          [&](const Start& start) { return start.arm == arm && start.metServer(); });
    return met == recording.starts.end() ? Facts() : met->facts;
}

/// The hashes of the files that the command names, whatever those are called.
std::set<std::string> hashesOfFiles(const Facts& facts, bool weights) {
    std::set<std::string> hashes;
    for (const auto& [name, value] : facts)
        if (name.starts_with(HashFactPrefix) && name != programHashFact(facts) &&
            weights == (name.ends_with(".gguf") || name.ends_with(".safetensors") || name.ends_with(".bin")))
            hashes.insert(value);
    return hashes;
}

} // namespace

std::vector<std::string> changesBetween(const Recording& recording, ArmId control, ArmId arm) {
    const Facts before = factsOf(recording, control);
    const Facts after = factsOf(recording, arm);
    std::vector<std::string> changes;
    const auto note = [&](const char* what, const std::string& one, const std::string& other, bool shown = true) {
        const bool differs = !one.empty() && !other.empty() && one != other;
        if (differs)
            changes.push_back(shown ? fmt::format("{} ({} to {})", what, shortened(one, 40), shortened(other, 40))
                                    : what);
        return differs;
    };
    const auto noteFact = [&](const char* what, const char* name) {
        return note(what, valueOf(before, name), valueOf(after, name));
    };

    if (!noteFact("the build", "Engine version"))
        note("the build", valueOf(before, programHashFact(before)), valueOf(after, programHashFact(after)), false);
    if (const std::vector<std::string> settings =
            differencesFrom(recording.study.arms[control], recording.study.arms[arm]);
        !settings.empty())
        changes.push_back(fmt::format("the settings ({})", shortened(join(settings, ", "), 160)));
    if (hashesOfFiles(before, true) != hashesOfFiles(after, true))
        changes.emplace_back("the weights");
    else if (!note("the weights", valueOf(before, "Model digest"), valueOf(after, "Model digest"), false))
        noteFact("the model", "Model");
    if (hashesOfFiles(before, false) != hashesOfFiles(after, false))
        changes.emplace_back("a file that the server reads");
    noteFact("the GPU", "GPU");
    noteFact("the GPU's driver", "GPU driver");
    noteFact("the CPU", "CPU");
    return changes;
}

} // namespace neartie
