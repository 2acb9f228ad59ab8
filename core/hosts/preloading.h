#pragma once

// Loading Neartie's own files into a server.

#include "hosts/launch_context.h"

namespace neartie {

/// As `installedHelper` takes it.
inline constexpr const char* InvariantLibrary = "neartie-invariant.so";

/// Puts the file's path first in its variable. Throws Error.
void addPreload(Environment& environment, const Preload& preload);

/// Makes `program`, if it is run in this environment, use the invariant kernels or refuse to start. Throws Error for a
/// program that would do neither, because the system's loader gives it no library.
void addInvariantKernels(Environment& environment, const Path& program);

} // namespace neartie
