#pragma once

#include "base/json.h"

#include <map>
#include <string>

namespace neartie {

/// What a client reads of a message besides its content. Each part may arrive in pieces.
struct MessageFields {
    /// A call's id is random, so it is no part of the answer.
    struct Call {
        std::string name, arguments;
        /// Clients get these arguments as an object, so their spacing and the order of their keys do not count.
        bool parsed = false;
    };

    std::string reasoning, refusal;
    std::string attachments;            ///< Citations, pictures and sound, as the server wrote them.
    std::map<std::int64_t, Call> calls; ///< By the index by which a client joins their pieces.

    void addToCall(std::int64_t index, const std::string& name, const Json& arguments);
    std::int64_t indexAfterLastCall() const { return calls.empty() ? 0 : calls.rbegin()->first + 1; }
    /// Grows with every piece.
    std::size_t size() const;

    /// One text, with a heading such as ⟦ call order ⟧ before each field. Two are equal only if every field is, and
    /// content by itself has no heading. If the message is not `whole`, the text stops where the whole one's could
    /// differ.
    std::string textWith(const std::string& content, bool whole) const;
};

} // namespace neartie
