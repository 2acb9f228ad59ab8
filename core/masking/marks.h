#pragma once

#include <string>
#include <string_view>

namespace neartie {

/// Stands where a secret was. A second secret under the same name becomes MASKED-2.
inline constexpr std::string_view MaskMark = "MASKED";

/// Stands where an unknown value was, such as MASKED-3fa9c1d07e. The same value gets the same mark on this account, so
/// arms stay apart and a change is noticed. The digits come from a key that is never in a recording, so they cannot
/// be used to test a guess.
std::string taggedMark(std::string_view value);
/// The length of the mark that `text` starts with, or 0.
std::size_t markLength(std::string_view text);
/// Whether masking `actual` may have given `recorded`, by any version's rule. A tag of this account stands for the
/// value that has this tag, and any other mark for one word.
bool fitsMarks(std::string_view recorded, std::string_view actual);

} // namespace neartie
