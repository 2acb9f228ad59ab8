#include "base/resources.h"

#include <stdexcept>
#include <string>

namespace neartie {

std::string_view resource(std::string_view name) {
    for (const Resource& each : resources())
        if (each.name == name)
            return each.bytes;
    throw std::logic_error("no embedded resource " + std::string(name));
}

// The build defines it.
extern const char* const Version;

std::string_view version() {
    return Version;
}

} // namespace neartie
