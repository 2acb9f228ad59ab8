#pragma once

#include "observation/remark.h"

#include <string>

namespace neartie {

struct RemarkText {
    std::string sentence; ///< May be empty.
    /// An arm's prominent remark is an alert, and a probe's comes first in its summary.
    bool prominent = false;
};

RemarkText textOf(const Recording& recording, const Remark& remark);

} // namespace neartie
