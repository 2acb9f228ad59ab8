#pragma once

#include "masking/choices.h"
#include "masking/masker.h"
#include "model/recording.h"

namespace neartie {

/// Masks a recording for a bundle. Beyond what Masker takes out, it takes out what says who measured and where: hosts,
/// users, folders, unknown fields of requests, and unknown words in errors.
class Redactor {
public:
    /// Throws Error if a name to unmask is not masked, or its value was never stored.
    Redactor(const Recording& recording, MaskChoices choices);
    // Its rewriter calls back into it.
    Redactor(const Redactor&) = delete;
    Redactor& operator=(const Redactor&) = delete;

    Study study(Study original) const { return m_rewriter.study(std::move(original)); }
    Fact fact(const Fact& original) const;
    std::string request(const std::string& body) const { return m_rewriter.request(body); }
    std::string route(std::string_view original) const { return m_rewriter.route(original); }
    /// For a line of a log. It masks what it can recognise, and leaves the rest.
    std::string text(std::string_view original) const;
    /// For an error or a note, which may quote a server. It keeps only plain words.
    std::string message(std::string_view original) const { return keepPlainWords(text(original), m_keptWords); }
    /// Leaves generated text and logprobs alone. An event that has nothing to mask keeps its bytes.
    std::string reply(const std::string& body, bool failed) const;
    /// Whether a prompt or generated text, which are never rewritten, has something that would be masked elsewhere.
    bool looksPrivate(std::string_view words) const { return text(words) != words; }

    /// The names and values that the user may choose among, and what becomes of each.
    const std::vector<ListedValue>& listed() const { return m_listed; }

private:
    void learnFrom(const Recording& recording);
    void learn(const NamedValue& value);
    std::string substituteFor(const NamedValue& value) const;
    std::string aliasOf(const NamedValue& value) const;
    void maskReplyField(Json& json, const std::string& name, bool failed) const;

    MaskChoices m_choices;
    Masker m_masker;
    std::map<std::pair<std::string, std::string>, std::string> m_originalValues; ///< By name and mark.
    Echoes m_echoes;
    Echoes m_chosenTexts; ///< These are masked in prompts too, because the user asked for it.
    std::set<std::string, std::less<>> m_keptWords;
    std::vector<ListedValue> m_listed;
    mutable std::map<std::string, std::vector<std::string>> m_aliased; ///< The hosts, users and folders met so far.
    Rewriter m_rewriter;
};

} // namespace neartie
