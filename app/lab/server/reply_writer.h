#pragma once

#include "lab/engine/scheduler.h"
#include "lab/server/requests.h"

namespace neartie::lab {

struct ReplyForm {
    bool chat = false;
    bool stream = false;
    bool returnTokens = false;
    std::string id = "chatcmpl-lab";
    std::string model = ModelName;
    std::optional<std::string> replicaName;
    ReplyFaults faults;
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

    Body entryOf(const Scored& scored, Token chosen) const;
    Body logprobsOf(const Prediction& prediction);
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
    Random m_drafted; ///< Which tokens count as drafted, and so lack logprobs.
};

} // namespace neartie::lab
