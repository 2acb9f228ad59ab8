#pragma once

#include "base/patterns.h"
#include "masking/rewriter.h"

#include <set>

namespace neartie {

// Masking in free text, which cannot be taken apart as a command can.

/// Masks what is a secret by its own look or by its label: sk-..., api_key=..., user:pw@. Colour codes are removed,
/// since they would hide a value from its label.
std::string maskSecretShapes(std::string_view text);

/// For an error that is to be shared. It keeps ordinary words, numbers, flags and the words in `known`, and masks every
/// other word, since a server can put anything into a message.
std::string keepPlainWords(std::string_view text, const std::set<std::string, std::less<>>& known);

/// Finds masked values again where a server repeats them.
class Echoes {
public:
    /// A value that could be an ordinary word is looked for only after its lead, if it has one.
    void add(const NamedValue& value, const std::string& substitute);
    std::string replacedIn(std::string_view text) const;

private:
    struct Echo {
        std::string spelling;
        Pattern pattern;
        std::string substitute;
    };

    std::vector<Echo> m_echoes; ///< The longest first, because one value may contain another.
    std::set<std::string> m_expressions;
};

} // namespace neartie
