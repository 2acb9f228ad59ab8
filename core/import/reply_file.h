#pragma once

#include "base/files.h"
#include "evidence/answer.h"
#include "model/saved_runs.h"
#include "replies/reply.h"

#include <map>
#include <vector>

namespace neartie {

/// The replies of one run.
struct ReplyFile {
    /// Where an answer stands in a server's reply. The body is empty if the file held only a text or numbers.
    struct Source {
        std::string body;
        std::size_t choice = 0;
    };

    struct Item {
        std::string id; ///< What joins it to the other files' items: a batch's custom_id, "choice 1", or nothing.
        Answer answer;
        Source source;
        SavedRow row;
        std::string promptMark; ///< A hash or a length. Items with different marks asked different things.
    };
    /// Replies of one form are compared strictly, and others on the evidence that they share.
    std::string form;
    bool plainText = false;
    std::vector<Item> items;
    std::string part; ///< Which part of its file this is, if that has several: "run 2", "trainer".
    bool rawPrompts = false;
    bool turns = false; ///< Its items are the turns of a log.
    /// Set on the two halves of a trainer's dump.
    RlFramework framework = RlFramework::None;
    bool paddingDiffers = false; ///< Where the mask is 0, the two halves have different numbers, so one is no copy.
    bool wrapped = false;        ///< The file has other text around the reply.
};

/// Gives one for each saved reply, and one for a batch's output or plain text. The results of an evaluation or a
/// benchmark give one for each run, and a trainer's dump two. A saved error is an Error, except as one row of many.
std::vector<ReplyFile> readReplyFile(const Path& file);

/// As in "OpenAI stream, bits, top 5".
std::string formOf(const ParsedReply& reply, bool streamed);

/// Whether the file is a Python pickle or another binary dump of tensors. Reading one could run code.
bool isTensorDump(const Path& file);

} // namespace neartie
