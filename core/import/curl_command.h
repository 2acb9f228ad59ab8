#pragma once

#include "model/study.h"

namespace neartie {

bool looksLikeCurl(std::string_view text);

/// A short study of the server and the request in a pasted curl command, which is parsed and never run. Its first
/// prompt is the neutral form, and its second the request as it is. `@file` is read from `folder`. Throws Error.
Study studyFromCurl(std::string_view command, const Path& folder = {});
/// A sentence on the headers that the study will not send. Empty if there are none.
std::string caveatOfCurl(std::string_view command, const Path& folder = {});

} // namespace neartie
