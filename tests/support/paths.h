#pragma once

#include "base/files.h"

namespace neartie::test {

Path sourceFolder();
Path fixture(const Path& name);

} // namespace neartie::test
