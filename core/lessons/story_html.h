#pragma once

#include "base/files.h"

namespace neartie {

/// The story of a traced recording, as one page that needs no other file and no network. Mask the recording first.
/// Throws Error.
std::string lessonPageOf(const Path& recording);

} // namespace neartie
