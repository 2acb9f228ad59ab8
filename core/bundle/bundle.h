#pragma once

#include "base/files.h"
#include "bundle/shareable.h"
#include "report/figure.h"

#include <stop_token>
#include <string>
#include <vector>

namespace neartie {

inline constexpr std::size_t GitHubLimit = 25'000'000;

/// A bundle that is not written yet, and what a user should know before it leaves the machine.
struct Bundle {
    struct Member {
        std::string name;
        std::size_t size = 0;
        std::string text; ///< Its beginning, if it is meant to be read as it is.
    };

    std::string zip;
    std::string issue;  ///< issue.md
    std::string report; ///< report.html
    std::vector<Member> members;
    std::vector<std::string> remarks;  ///< Its size, and what was left out.
    std::vector<std::string> warnings; ///< What the user must read before sharing it.
    std::vector<ListedValue> values;
};

/// Export in two steps, because figures must be drawn from the masked recording and core cannot draw.
class BundleDraft {
public:
    /// From a recording, or from another bundle.
    explicit BundleDraft(const Path& source, const MaskChoices& choices = {}, const std::stop_token& stop = {});

    Path recording() const;
    /// What the user must read before sharing anything that is made from that recording.
    std::vector<std::string> warnings() const;
    Bundle finish(const std::vector<Figure>& figures) const;

private:
    TemporaryFolder m_folder;
    MaskingReport m_masking;
};

/// Never replaces a recording, whatever `overwrite` says.
void writeBundle(const Bundle& bundle, const Path& zip, Overwrite overwrite);

/// "1.2 MB"
std::string sizeText(std::size_t bytes);

} // namespace neartie
