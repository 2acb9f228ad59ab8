#pragma once

#include "evidence/payload.h"

#include <string>
#include <string_view>

namespace neartie {

/// One zstd frame, with a checksum.
std::string compress(std::string_view bytes);
/// Throws Error if the frame is damaged, or says that it holds more than `limit` bytes.
std::string decompress(std::string_view frame, std::size_t limit);

/// A payload's columns, compressed. docs/recording.md has the layout.
std::string pack(const Payload& payload);
/// Throws Error.
PayloadPtr unpack(std::string_view packed);

} // namespace neartie
