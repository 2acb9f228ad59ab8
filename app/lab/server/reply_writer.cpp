#include "lab/server/reply_writer.h"

#include <bit>
#include <ctime>
#include <utility>

namespace neartie::lab {
namespace {

/// The length of the text without a last character that still lacks bytes.
std::size_t wholeCharacters(const std::string& text) {
    for (std::size_t back = 1; back <= std::min<std::size_t>(3, text.size()); ++back) {
        const std::size_t announced = std::countl_one(static_cast<unsigned char>(text[text.size() - back]));
        if (announced != 1)
            return announced > back ? text.size() - back : text.size();
    }
    return text.size();
}

} // namespace

std::string dumpBody(const Body& body) {
    return body.dump(-1, ' ', false, Body::error_handler_t::replace);
}

Body settingsOf(const Generation& generation) {
    const Sampling& sampling = generation.sampling;
    Body settings{{"n_predict", generation.maxTokens},
                  {"n_probs", generation.topLogprobs},
                  {"temperature", sampling.temperature},
                  {"top_k", sampling.topK},
                  {"min_p", sampling.minP},
                  {"repeat_penalty", sampling.repeatPenalty}};
    if (sampling.xtcProbability > 0)
        settings["xtc_probability"] = sampling.xtcProbability;
    return settings;
}

ReplyWriter::ReplyWriter(const Job& job, const Tokenizer& tokenizer, ReplyForm form)
    : m_generations(job.generations()), m_tokenizer(tokenizer), m_form(std::move(form)), m_drafts(m_generations.size()),
      m_finished(m_generations.size()), m_unfinished(m_generations.size()), m_drafted(m_generations.front().request) {}

std::string ReplyWriter::add(const Event& event) {
    const Prediction& prediction = event.output.prediction;
    Draft& draft = m_drafts[event.index];
    if (draft.generated++ == 0)
        draft.promptTime = event.sinceAdmission;
    draft.text += m_tokenizer.piece(prediction.chosen.token);
    if (m_form.stream || m_form.returnTokens)
        draft.tokens.push_back(prediction.chosen.token);
    if (!prediction.top.empty())
        draft.entries.push_back(logprobsOf(prediction));
    m_unfinished -= event.output.last ? 1 : 0;

    if (m_form.stream) {
        std::string bytes = "data: " + dumpBody(takeFrame(event, false)) + "\n\n";
        if (event.output.last)
            bytes += "data: " + dumpBody(takeFrame(event, true)) + (m_form.chat ? "\n\ndata: [DONE]\n\n" : "\n\n");
        return bytes;
    }
    if (event.output.last)
        m_finished[event.index] = takeFrame(event, true);
    if (!complete())
        return {};
    return m_finished.size() == 1 ? dumpBody(m_finished.front()) : dumpBody(m_finished);
}

Body ReplyWriter::entryOf(const Scored& scored, Token chosen) const {
    const std::string& piece = m_tokenizer.piece(scored.token);
    Body entry;
    entry["id"] = scored.token;
    entry["token"] = piece;
    entry["bytes"] = std::vector<unsigned char>(piece.begin(), piece.end());
    entry["logprob"] = scored.logprob;
    if (m_form.faults.coarseLogprobs)
        entry["logprob"] = scored.token == chosen ? 0.0 : -9999.0;
    return entry;
}

Body ReplyWriter::logprobsOf(const Prediction& prediction) {
    Body entry = entryOf(prediction.chosen, prediction.chosen.token);
    entry["top_logprobs"] = Body::array();
    if (m_form.faults.dropLogprobs && m_drafted.below(3) == 0)
        entry["logprob"] = 0.0;
    else
        for (const Scored& alternative : prediction.top)
            entry["top_logprobs"].push_back(entryOf(alternative, prediction.chosen.token));
    return entry;
}

Body ReplyWriter::timingsOf(const Event& event) const {
    const Draft& draft = m_drafts[event.index];
    return {{"cache_n", event.output.reusedTokens},
            {"prompt_n", m_generations[event.index].prompt.size() - event.output.reusedTokens},
            {"prompt_ms", draft.promptTime.count()},
            {"predicted_n", draft.generated},
            {"predicted_ms", (event.sinceAdmission - draft.promptTime).count()}};
}

/// The only other way for an answer to end is that its forced tokens run out.
bool ReplyWriter::reachedLimit(const Event& event) const {
    const Generation& generation = m_generations[event.index];
    const std::size_t generated = m_drafts[event.index].generated;
    return generated == generation.maxTokens || generated != generation.forced.size();
}

Body ReplyWriter::takeFrame(const Event& event, bool closing) {
    Draft& draft = m_drafts[event.index];
    std::string text = draft.text.substr(0, closing ? draft.text.size() : wholeCharacters(draft.text));
    draft.text.erase(0, text.size());
    Body frame =
        m_form.chat ? chatFrame(event, std::move(text), closing) : nativeFrame(event, std::move(text), closing);
    if (!draft.entries.empty())
        (m_form.chat ? frame["choices"][0]["logprobs"]["content"] : frame["completion_probabilities"]) =
            std::exchange(draft.entries, Body::array());
    draft.tokens.clear();
    if (m_form.replicaName)
        frame["system_fingerprint"] = std::string(BuildInfo) + ' ' + *m_form.replicaName;
    if (closing)
        frame["timings"] = timingsOf(event);
    return frame;
}

Body ReplyWriter::nativeFrame(const Event& event, std::string text, bool closing) const {
    const Draft& draft = m_drafts[event.index];
    const Generation& generation = m_generations[event.index];
    Body frame{{"index", event.index},
               {"content", std::move(text)},
               {"tokens", draft.tokens},
               {"stop", closing},
               {"id_slot", event.output.slot},
               {"tokens_predicted", draft.generated},
               {"tokens_evaluated", generation.prompt.size()}};
    if (closing) {
        frame["model"] = m_form.model;
        frame["stop_type"] = reachedLimit(event) ? "limit" : "eos";
        frame["truncated"] = generation.prompt.size() + draft.generated == ContextTokens;
        frame["tokens_cached"] = generation.prompt.size() + draft.generated - 1;
        frame["generation_settings"] = settingsOf(generation);
    }
    return frame;
}

Body ReplyWriter::chatFrame(const Event& event, std::string text, bool closing) const {
    Body choice{{"index", 0}, {"finish_reason", nullptr}};
    choice[m_form.stream ? "delta" : "message"] = {{"role", "assistant"}, {"content", std::move(text)}};
    Body frame{{"id", m_form.id},
               {"object", m_form.stream ? "chat.completion.chunk" : "chat.completion"},
               {"created", std::time(nullptr)},
               {"model", m_form.model},
               {"system_fingerprint", BuildInfo}};
    if (closing) {
        const std::size_t read = m_generations[event.index].prompt.size();
        const std::size_t generated = m_drafts[event.index].generated;
        choice["finish_reason"] = m_form.faults.finishReason.value_or(reachedLimit(event) ? "length" : "stop");
        frame["usage"] = {{"prompt_tokens", read},
                          {"completion_tokens", generated},
                          {"total_tokens", read + generated},
                          {"prompt_tokens_details", {{"cached_tokens", event.output.reusedTokens}}}};
    }
    frame["choices"].push_back(std::move(choice));
    return frame;
}

} // namespace neartie::lab
