#pragma once

#include "lab/engine/scheduler.h"
#include "lab/server/requests.h"

namespace neartie::lab {

struct ReplyForm {
    bool chat = false;
    bool stream = false;
    bool returnTokens = false;
};

/// Bytes that are not UTF-8 are replaced.
std::string dumpBody(const Body& body);
Body settingsOf(const Generation& generation);

/// Turns a job's events into the bytes of llama-server's reply.
class ReplyWriter {
public:
    ReplyWriter(const Job& job, const Tokenizer& tokenizer, ReplyForm form);

    /// What can be sent now: a stream's next events, or the whole reply once it is complete.
    std::string add(const Event& event);
    bool complete() const { return m_unfinished == 0; }

private:
    /// Text, tokens and entries are those not sent yet.
    struct Draft {
        std::string text;
        Tokens tokens;
        Body entries = Body::array();
        std::size_t generated = 0;
        Milliseconds promptTime{};
    };

    Body entryOf(const Scored& scored) const;
    Body timingsOf(const Event& event) const;
    bool reachedLimit(const Event& event) const;
    Body takeFrame(const Event& event, bool closing);
    Body nativeFrame(const Event& event, std::string text, bool closing) const;
    Body chatFrame(const Event& event, std::string text, bool closing) const;

    const std::vector<Generation>& m_generations;
    const Tokenizer& m_tokenizer;
    ReplyForm m_form;
    std::vector<Draft> m_drafts;
    std::vector<Body> m_finished;
    std::size_t m_unfinished;
};

} // namespace neartie::lab
