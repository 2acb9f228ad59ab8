#pragma once

#include "base/files.h"
#include "evidence/answer.h"

#include <vector>

namespace neartie {

struct ReplyFile {
    struct Item {
        std::string id; ///< A batch's custom_id, "choice 1", or empty.
        Answer answer;
    };
    /// Replies of one form are compared strictly, and others on the evidence that they share.
    std::string form;
    bool plainText = false;
    std::vector<Item> items;
};

/// A saved body, stream, `curl -i` output, batch output or plain text. A saved error is an Error, except within a
/// batch.
ReplyFile readReplyFile(const Path& file);

} // namespace neartie
