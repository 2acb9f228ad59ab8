#include "next_definition.h"

#include <dlfcn.h>
#include <link.h>

namespace neartie::preload {
namespace {

const link_map* entryOfLibraryAt(const void* address) {
    Dl_info place{};
    void* entry = nullptr;
    return dladdr1(address, &place, &entry, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(entry) : nullptr;
}

} // namespace

void* nextDefinition(const char* name) {
    const link_map* own = entryOfLibraryAt(reinterpret_cast<const void*>(&entryOfLibraryAt));
    for (const link_map* entry = own->l_next; entry != nullptr; entry = entry->l_next) {
        void* library = dlopen(entry->l_name, RTLD_LAZY | RTLD_NOLOAD);
        void* function = library != nullptr ? dlsym(library, name) : nullptr;
        // dlsym also searches what a library depends on, which would jump over the libraries in between. The library
        // that has the function stays open, so that the function stays valid.
        if (function != nullptr && entryOfLibraryAt(function) == entry)
            return function;
        if (library != nullptr)
            dlclose(library);
    }
    return nullptr;
}

void* libraryAt(const void* address) {
    Dl_info place{};
    return dladdr(address, &place) != 0 ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

} // namespace neartie::preload
