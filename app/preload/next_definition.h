#pragma once

namespace neartie::preload {

/// The function that a hook of this name takes the place of: its definition in the first library that was loaded after
/// the one that holds the hook. Null if there is none.
///
/// RTLD_NEXT would not do, because servers load ggml's backends privately.
void* nextDefinition(const char* name);

/// The same, with the type of the hook.
template <typename Function>
Function* nextOf(Function* /*hook*/, const char* name) {
    return reinterpret_cast<Function*>(nextDefinition(name));
}

/// The library that holds this address, for dlsym. Null if it is the program itself.
void* libraryAt(const void* address);

} // namespace neartie::preload
