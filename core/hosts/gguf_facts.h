#pragma once

#include "base/files.h"
#include "hosts/launch_context.h"

namespace neartie {

/// The name and the quantisation that a GGUF file states. Empty for any other file.
Facts ggufFacts(const Path& file);

} // namespace neartie
